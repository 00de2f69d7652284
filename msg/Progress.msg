# A stage has done its work on a capture.

string LIGHTING=lighting
string CAMERA=camera
string PREPROCESSING=preprocessing
string SEGMENTATION=segmentation
string POSTPROCESSING=postprocessing
string SPECIES=species
string DELIVERY=delivery

std_msgs/Header header
Capture capture
string stage
float64 seconds  # how long the work took

# What one microscope image shows.

std_msgs/Header header   # the image's

string species           # "unknown" if there is a reason
string reason_code       # empty, or blurred, exposure, no_pores, unlike, undecided or bad_image
string reason            # for the operator

string[] candidates      # the model's species
float32[] probabilities  # each candidate's share of the votes; all 0 if the image cannot be judged

string[] feature_names   # a name ends in its unit, if it has one, as in density_per_cm2
float64[] features

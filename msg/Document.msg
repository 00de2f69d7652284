# A file that results depend on: a calibration, a recipe or a stored map.

string name
string digest    # SHA-256 of the content, in hexadecimal
uint8[] content

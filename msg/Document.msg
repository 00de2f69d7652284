# A file that results depend on: a calibration or a recipe.

string name
string digest    # SHA-256 of the content, in hexadecimal
uint8[] content

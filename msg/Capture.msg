# One look at the table, and the job that goes with it. Every stage passes it on inside its own message.

string id                      # unique, even where stamps repeat
builtin_interfaces/Time stamp  # the frames' stamp, and that of every header that follows from them
string hide_id                 # the user's text, never a path; empty if unannounced, or yet to be recognised
string lot
string recipe                  # empty: untaught
string expected_species        # empty: not checked
bool image_only                # stop at the table image, and keep it for get_table
bool store_only                # keep the hide for a later capture with locate
bool locate                    # carry a stored hide's map over to this picture

string calibration             # Document.name, set by preprocessing; empty with a plain scale
string calibration_digest      # Document.digest
string recipe_digest           # Document.digest, set by segmentation

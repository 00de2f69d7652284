-- A store of format version 1, with one held hide. Never change this file.
PRAGMA application_id = 1279345737;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE events (
    capture_id TEXT, revision INTEGER, time REAL, state TEXT, note TEXT, hide_map TEXT,
    PRIMARY KEY (capture_id, revision)
);
INSERT INTO "events" VALUES('d5cd890ecc734b8d940f10dbf1844af4',1,1.79869920211596846576e+09,'inspecting','opened by a goal',NULL);
INSERT INTO "events" VALUES('d5cd890ecc734b8d940f10dbf1844af4',2,1.79869920217600417133e+09,'held','Ink of a colour that was not taught.','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "held",
 "reasons": [{"code": "untaught_ink", "text": "Ink of a colour that was not taught.", "place": [150.0, 250.0]}],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 37400.0, "holes": 0.0, "by_grade": {}, "usable": 37400.0},
 "outline": {"type": "Polygon", "coordinates": [[[200.0, 30.0], [200.0, 250.0], [30.0, 250.0], [30.0, 30.0], [200.0, 30.0]]]},
 "holes": [],
 "zones": []
}
');
CREATE TABLE hides (
    number INTEGER PRIMARY KEY AUTOINCREMENT, capture_id TEXT NOT NULL UNIQUE, hide_id TEXT, lot TEXT, time REAL,
    stamp_ns INTEGER, recipe TEXT, recipe_digest TEXT, calibration TEXT, calibration_digest TEXT, expected_species TEXT,
    state TEXT, revision INTEGER, note TEXT, deadline REAL, species TEXT, gross_mm2 REAL, usable_mm2 REAL,
    was_held INTEGER, has_image INTEGER, mm_per_px REAL, origin_x_mm REAL, origin_y_mm REAL,
    stem TEXT, file TEXT, file_digest TEXT, recall TEXT, jobs_out INTEGER, receipt TEXT, replaces TEXT
);
INSERT INTO "hides" VALUES(1,'d5cd890ecc734b8d940f10dbf1844af4','A','L',1.79869920211546587942e+09,0,'','','','','','held',2,'Ink of a colour that was not taught.',1.7986998021154389382e+09,'',37400.0,37400.0,1,0,1.0,0.0,0.0,'A','','','',0,'','');
CREATE INDEX by_state ON hides (state);
CREATE INDEX by_id ON hides (hide_id);
CREATE INDEX by_lot ON hides (lot);
CREATE INDEX by_time ON hides (time);
CREATE INDEX by_stem ON hides (stem);
CREATE INDEX by_file ON hides (file);
CREATE INDEX with_image ON hides (number) WHERE has_image;
CREATE INDEX to_recall ON hides (number) WHERE recall != '';
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('hides',1);
COMMIT;

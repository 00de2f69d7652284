-- A store that release 0.2.0 wrote. Never change this file.
PRAGMA application_id = 1279345737;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE events (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT, capture_id TEXT, revision INTEGER, time REAL, kind TEXT, state TEXT,
    cutter TEXT, note TEXT, map_digest TEXT, hide_map TEXT
);
INSERT INTO "events" VALUES(1,'25ba2efcdc3541d68c645d18790db8d7',1,1.79879211804023647312e+09,'opened','inspecting','nothing','opened by a goal',NULL,NULL);
INSERT INTO "events" VALUES(2,'25ba2efcdc3541d68c645d18790db8d7',2,1.79879211806658768652e+09,'ready','pending','nothing','ready','dcc6be3cd798db1823bf3c632c43ecf38e5c57360c9b89e6ce75830e164e1367','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "ready",
 "reasons": [],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 60000.0, "holes": 100.0, "by_grade": {"2": 1200.0}, "usable": 58700.0},
 "outline": {"type": "Polygon", "coordinates": [[[300.0, 0.0], [300.0, 200.0], [0.0, 200.0], [0.0, 0.0], [300.0, 0.0]]]},
 "holes": [{"type": "Polygon", "coordinates": [[[20.0, 10.0], [20.0, 20.0], [10.0, 20.0], [10.0, 10.0], [20.0, 10.0]]]}],
 "zones": [{"grade": 2, "kind": "ring", "uncertain": false, "shape": {"type": "Polygon", "coordinates": [[[80.0, 50.0], [80.0, 90.0], [50.0, 90.0], [50.0, 50.0], [80.0, 50.0]]]}}],
 "suspects": []
}
');
INSERT INTO "events" VALUES(3,'25ba2efcdc3541d68c645d18790db8d7',3,1.79879211813221836094e+09,'sending','sending','maybe_this_map','on its way to the cutter',NULL,NULL);
INSERT INTO "events" VALUES(4,'25ba2efcdc3541d68c645d18790db8d7',4,1.79879211814726209638e+09,'delivered','delivered','this_map','/srv/ladi/hot/corrected.dxf',NULL,NULL);
INSERT INTO "events" VALUES(5,'25ba2efcdc3541d68c645d18790db8d7',4,1.79879211828428125377e+09,'suspected','delivered','this_map','/srv/ladi/hot/corrected.dxf','baaa67d04bc14459e0a30eace6e3a4df49ce177fa5932118c4f98f54bbf8d8cd','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "ready",
 "reasons": [],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 60000.0, "holes": 100.0, "by_grade": {"2": 1200.0}, "usable": 58700.0},
 "outline": {"type": "Polygon", "coordinates": [[[300.0, 0.0], [300.0, 200.0], [0.0, 200.0], [0.0, 0.0], [300.0, 0.0]]]},
 "holes": [{"type": "Polygon", "coordinates": [[[20.0, 10.0], [20.0, 20.0], [10.0, 20.0], [10.0, 10.0], [20.0, 10.0]]]}],
 "zones": [{"grade": 2, "kind": "ring", "uncertain": false, "shape": {"type": "Polygon", "coordinates": [[[80.0, 50.0], [80.0, 90.0], [50.0, 90.0], [50.0, 50.0], [80.0, 50.0]]]}}],
 "suspects": [{"score": 1.5, "shape": {"type": "Polygon", "coordinates": [[[110.0, 100.0], [110.0, 110.0], [100.0, 110.0], [100.0, 100.0], [110.0, 100.0]]]}}]
}
');
INSERT INTO "events" VALUES(6,'25ba2efcdc3541d68c645d18790db8d7',5,1.79879211831722283362e+09,'edited','delivered','earlier_map','edited','a45df195c43ff0eb9e9f8a7873dd0e524f839ce8a83957824db3220148c1693b','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "ready",
 "reasons": [],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 60000.0, "holes": 100.0, "by_grade": {}, "usable": 59900.0},
 "outline": {"type": "Polygon", "coordinates": [[[300.0, 0.0], [300.0, 200.0], [0.0, 200.0], [0.0, 0.0], [300.0, 0.0]]]},
 "holes": [{"type": "Polygon", "coordinates": [[[20.0, 10.0], [20.0, 20.0], [10.0, 20.0], [10.0, 10.0], [20.0, 10.0]]]}],
 "zones": [],
 "suspects": [{"score": 1.5, "shape": {"type": "Polygon", "coordinates": [[[110.0, 100.0], [110.0, 110.0], [100.0, 110.0], [100.0, 100.0], [110.0, 100.0]]]}}]
}
');
INSERT INTO "events" VALUES(7,'11129da57fc841f0a6f00a78a0c761cc',1,1.79879211833072423934e+09,'opened','inspecting','nothing','opened by a goal',NULL,NULL);
INSERT INTO "events" VALUES(8,'11129da57fc841f0a6f00a78a0c761cc',2,1.79879211836509156222e+09,'held','held','nothing','Ink of a colour that was not taught.','3d51c5f7a4188e02cece5fb9fc80c6af91f209d948ff4121eebe8fb2c01b02b2','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "held",
 "reasons": [{"code": "untaught_ink", "text": "Ink of a colour that was not taught.", "place": [60.0, 60.0]}],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 64000.0, "holes": 100.0, "by_grade": {"2": 1200.0}, "usable": 62700.0},
 "outline": {"type": "Polygon", "coordinates": [[[320.0, 0.0], [320.0, 200.0], [0.0, 200.0], [0.0, 0.0], [320.0, 0.0]]]},
 "holes": [{"type": "Polygon", "coordinates": [[[20.0, 10.0], [20.0, 20.0], [10.0, 20.0], [10.0, 10.0], [20.0, 10.0]]]}],
 "zones": [{"grade": 2, "kind": "ring", "uncertain": false, "shape": {"type": "Polygon", "coordinates": [[[80.0, 50.0], [80.0, 90.0], [50.0, 90.0], [50.0, 50.0], [80.0, 50.0]]]}}],
 "suspects": []
}
');
INSERT INTO "events" VALUES(9,'8d938eecd27141318af2bf708478460b',1,1.79879211845864319806e+09,'opened','inspecting','nothing','opened by a goal',NULL,NULL);
INSERT INTO "events" VALUES(10,'8d938eecd27141318af2bf708478460b',2,1.79879211849971270553e+09,'held','held','nothing','Ink of a colour that was not taught.','7f63369a13230f403f4fbe7d65f01bbdac00790e857d180914a6fb56fb98624c','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "held",
 "reasons": [{"code": "untaught_ink", "text": "Ink of a colour that was not taught.", "place": [60.0, 60.0]}],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 68000.0, "holes": 100.0, "by_grade": {"2": 1200.0}, "usable": 66700.0},
 "outline": {"type": "Polygon", "coordinates": [[[340.0, 0.0], [340.0, 200.0], [0.0, 200.0], [0.0, 0.0], [340.0, 0.0]]]},
 "holes": [{"type": "Polygon", "coordinates": [[[20.0, 10.0], [20.0, 20.0], [10.0, 20.0], [10.0, 10.0], [20.0, 10.0]]]}],
 "zones": [{"grade": 2, "kind": "ring", "uncertain": false, "shape": {"type": "Polygon", "coordinates": [[[80.0, 50.0], [80.0, 90.0], [50.0, 90.0], [50.0, 50.0], [80.0, 50.0]]]}}],
 "suspects": []
}
');
INSERT INTO "events" VALUES(11,'8d938eecd27141318af2bf708478460b',3,1.7987921185891294479e+09,'rejected','rejected','nothing','rejected','1d97928827ea260a50ce93f5eb94489760bbaade7a0a8e54f9ccff0c86dd0267','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "held",
 "reasons": [{"code": "untaught_ink", "text": "Ink of a colour that was not taught.", "place": [60.0, 60.0]}, {"code": "rejected", "text": "Rejected", "place": null}],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 68000.0, "holes": 100.0, "by_grade": {"2": 1200.0}, "usable": 66700.0},
 "outline": {"type": "Polygon", "coordinates": [[[340.0, 0.0], [340.0, 200.0], [0.0, 200.0], [0.0, 0.0], [340.0, 0.0]]]},
 "holes": [{"type": "Polygon", "coordinates": [[[20.0, 10.0], [20.0, 20.0], [10.0, 20.0], [10.0, 10.0], [20.0, 10.0]]]}],
 "zones": [{"grade": 2, "kind": "ring", "uncertain": false, "shape": {"type": "Polygon", "coordinates": [[[80.0, 50.0], [80.0, 90.0], [50.0, 90.0], [50.0, 50.0], [80.0, 50.0]]]}}],
 "suspects": []
}
');
INSERT INTO "events" VALUES(12,'42e024da38894ba084c9597d44178645',1,1.79879211860005354881e+09,'opened','inspecting','nothing','opened by a goal',NULL,NULL);
INSERT INTO "events" VALUES(13,'42e024da38894ba084c9597d44178645',2,1.79879211861481976509e+09,'failed','failed','nothing','The camera does not answer.',NULL,NULL);
INSERT INTO "events" VALUES(14,'ef8def7fc9e548f4bb2863a25922242a',1,1.79879211862256193155e+09,'opened','inspecting','nothing','opened by a goal',NULL,NULL);
INSERT INTO "events" VALUES(15,'ef8def7fc9e548f4bb2863a25922242a',2,1.79879211862854695319e+09,'ready','pending','nothing','ready','902a082061859db163066034a8cab2ea7d9f2c1f2f8d5d05d4ec5f9657930604','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "ready",
 "reasons": [],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 72000.0, "holes": 100.0, "by_grade": {"2": 1200.0}, "usable": 70700.0},
 "outline": {"type": "Polygon", "coordinates": [[[360.0, 0.0], [360.0, 200.0], [0.0, 200.0], [0.0, 0.0], [360.0, 0.0]]]},
 "holes": [{"type": "Polygon", "coordinates": [[[20.0, 10.0], [20.0, 20.0], [10.0, 20.0], [10.0, 10.0], [20.0, 10.0]]]}],
 "zones": [{"grade": 2, "kind": "ring", "uncertain": false, "shape": {"type": "Polygon", "coordinates": [[[80.0, 50.0], [80.0, 90.0], [50.0, 90.0], [50.0, 50.0], [80.0, 50.0]]]}}],
 "suspects": []
}
');
CREATE TABLE hides (
    number INTEGER PRIMARY KEY AUTOINCREMENT, capture_id TEXT NOT NULL UNIQUE, hide_id TEXT, lot TEXT, time REAL,
    stamp_ns INTEGER, recipe TEXT, recipe_digest TEXT, calibration TEXT, calibration_digest TEXT, expected_species TEXT,
    has_goal INTEGER, state TEXT, revision INTEGER, sequence INTEGER, note TEXT, outdated INTEGER, counted INTEGER,
    species TEXT, gross_mm2 REAL, usable_mm2 REAL, why_held TEXT, was_held INTEGER,
    cutter TEXT, shapes TEXT, sent_shapes TEXT, has_image INTEGER, mm_per_px REAL, origin_x_mm REAL, origin_y_mm REAL,
    stem TEXT, has_results INTEGER, has_overlay INTEGER, file TEXT, file_digest TEXT, recall TEXT, receipt TEXT,
    folded_id TEXT, folded_lot TEXT
);
INSERT INTO "hides" VALUES(1,'25ba2efcdc3541d68c645d18790db8d7','corrected','L-17',1.79879211803979802133e+09,0,'','','','','',1,'delivered',5,6,'edited',0,1,'',60000.0,59900.0,'',0,'earlier_map','a4953591c7c5f0113bc15254460ffc00','1d7506b9bb1058ddc1f53933028aa5cd',0,1.0,0.0,0.0,'corrected',1,0,'/srv/ladi/hot/corrected.dxf','df3d96a87485ab2888865706ea72207c23fc3cee7481d4f19c0e35073a4539af','edited','','corrected','l-17');
INSERT INTO "hides" VALUES(2,'11129da57fc841f0a6f00a78a0c761cc','held','L-17',1.79879211833041095739e+09,0,'','','','','',1,'held',2,8,'Ink of a colour that was not taught.',0,1,'',64000.0,62700.0,'Ink of a colour that was not taught.',1,'nothing','0e194e17bd5537cc021a7ebf2189684e','',1,1.0,0.0,0.0,'held',1,1,'','','','','held','l-17');
INSERT INTO "hides" VALUES(3,'8d938eecd27141318af2bf708478460b','rejected','',1.7987921184583611488e+09,0,'','','','','',1,'rejected',3,11,'rejected',0,1,'',68000.0,66700.0,'Ink of a colour that was not taught. Rejected',1,'nothing','51be9938b56886306d2b164d40151a72','',0,1.0,0.0,0.0,'rejected',1,0,'','','','','rejected','');
INSERT INTO "hides" VALUES(4,'42e024da38894ba084c9597d44178645','failed','',1.79879211859974455839e+09,0,'','','','','',1,'failed',2,13,'The camera does not answer.',0,1,'',0.0,0.0,'',0,'nothing','','',0,0.0,0.0,0.0,'',0,0,'','','','','failed','');
INSERT INTO "hides" VALUES(5,'ef8def7fc9e548f4bb2863a25922242a','pending','',1.79879211862224173542e+09,0,'','','','','',1,'pending',2,15,'ready',0,1,'',72000.0,70700.0,'',0,'nothing','0ac6d214a45a16ee75a431f4fbb71241','',1,1.0,0.0,0.0,'pending',1,1,'','','','','pending','');
CREATE TABLE store (history TEXT, seal TEXT);
INSERT INTO "store" VALUES('e41984a72ae3418e8260bf1051107087','');
CREATE INDEX by_state ON hides (state);
CREATE INDEX by_id ON hides (folded_id);
CREATE INDEX by_lot ON hides (folded_lot);
CREATE INDEX by_time ON hides (time);
CREATE INDEX by_stem ON hides (stem);
CREATE INDEX by_file ON hides (file);
CREATE INDEX with_goal ON hides (number) WHERE has_goal;
CREATE INDEX with_image ON hides (number) WHERE has_image;
CREATE INDEX with_results ON hides (number) WHERE has_results;
CREATE INDEX with_overlay ON hides (number) WHERE has_overlay;
CREATE INDEX to_recall ON hides (number) WHERE recall != '';
CREATE INDEX by_capture ON events (capture_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('hides',5);
INSERT INTO "sqlite_sequence" VALUES('events',15);
COMMIT;

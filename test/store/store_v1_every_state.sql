-- A store that release 0.1.0 wrote, with a hide in each state. Never change this file.
PRAGMA application_id = 1279345737;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE events (
    capture_id TEXT, revision INTEGER, time REAL, state TEXT, note TEXT, hide_map TEXT,
    PRIMARY KEY (capture_id, revision)
);
INSERT INTO "events" VALUES('62e66e117737439dbf10725d0c8f21ac',1,1.79878152428844475746e+09,'inspecting','opened by a goal',NULL);
INSERT INTO "events" VALUES('62e66e117737439dbf10725d0c8f21ac',2,1.79878152430321407314e+09,'pending','ready','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "ready",
 "reasons": [],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 12000.0, "holes": 0.0, "by_grade": {}, "usable": 12000.0},
 "outline": {"type": "Polygon", "coordinates": [[[120.0, 0.0], [120.0, 100.0], [0.0, 100.0], [0.0, 0.0], [120.0, 0.0]]]},
 "holes": [],
 "zones": []
}
');
INSERT INTO "events" VALUES('62e66e117737439dbf10725d0c8f21ac',3,1.79878152439449214938e+09,'sending','on its way to the cutter',NULL);
INSERT INTO "events" VALUES('62e66e117737439dbf10725d0c8f21ac',4,1.79878152439544248576e+09,'delivered','/mnt/cutter/plain.dxf',NULL);
INSERT INTO "events" VALUES('fc94398586ab476ca354bde40b69b5d0',1,1.79878152454210805889e+09,'inspecting','opened by a goal',NULL);
INSERT INTO "events" VALUES('fc94398586ab476ca354bde40b69b5d0',2,1798781524.55067,'pending','ready','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "ready",
 "reasons": [],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 14000.0, "holes": 0.0, "by_grade": {}, "usable": 14000.0},
 "outline": {"type": "Polygon", "coordinates": [[[140.0, 0.0], [140.0, 100.0], [0.0, 100.0], [0.0, 0.0], [140.0, 0.0]]]},
 "holes": [],
 "zones": []
}
');
INSERT INTO "events" VALUES('fc94398586ab476ca354bde40b69b5d0',3,1.79878152457468867301e+09,'sending','on its way to the cutter',NULL);
INSERT INTO "events" VALUES('fc94398586ab476ca354bde40b69b5d0',4,1.79878152458261585232e+09,'delivered','/mnt/cutter/corrected.dxf',NULL);
INSERT INTO "events" VALUES('fc94398586ab476ca354bde40b69b5d0',5,1.79878152468923735614e+09,'delivered','edited; the cutter has the earlier map','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "ready",
 "reasons": [],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 14000.0, "holes": 0.0, "by_grade": {"1": 100.0}, "usable": 13900.0},
 "outline": {"type": "Polygon", "coordinates": [[[140.0, 0.0], [140.0, 100.0], [0.0, 100.0], [0.0, 0.0], [140.0, 0.0]]]},
 "holes": [],
 "zones": [{"grade": 1, "kind": "ring", "uncertain": false, "shape": {"type": "Polygon", "coordinates": [[[20.0, 10.0], [20.0, 20.0], [10.0, 20.0], [10.0, 10.0], [20.0, 10.0]]]}}]
}
');
INSERT INTO "events" VALUES('03c622d55efe47a381ed131aac118c72',1,1.7987815247028152943e+09,'inspecting','opened by a goal',NULL);
INSERT INTO "events" VALUES('03c622d55efe47a381ed131aac118c72',2,1.79878152472704434393e+09,'held','Blurred.','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "held",
 "reasons": [{"code": "blurred", "text": "Blurred.", "place": null}],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 16000.0, "holes": 0.0, "by_grade": {}, "usable": 16000.0},
 "outline": {"type": "Polygon", "coordinates": [[[160.0, 0.0], [160.0, 100.0], [0.0, 100.0], [0.0, 0.0], [160.0, 0.0]]]},
 "holes": [],
 "zones": []
}
');
INSERT INTO "events" VALUES('03c622d55efe47a381ed131aac118c72',3,1.79878152478398585316e+09,'held','edited','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "held",
 "reasons": [{"code": "blurred", "text": "Blurred.", "place": null}],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 16000.0, "holes": 0.0, "by_grade": {"1": 100.0}, "usable": 15900.0},
 "outline": {"type": "Polygon", "coordinates": [[[160.0, 0.0], [160.0, 100.0], [0.0, 100.0], [0.0, 0.0], [160.0, 0.0]]]},
 "holes": [],
 "zones": [{"grade": 1, "kind": "ring", "uncertain": false, "shape": {"type": "Polygon", "coordinates": [[[20.0, 10.0], [20.0, 20.0], [10.0, 20.0], [10.0, 10.0], [20.0, 10.0]]]}}]
}
');
INSERT INTO "events" VALUES('03c622d55efe47a381ed131aac118c72',4,1.79878152479103159896e+09,'pending','released','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "ready",
 "reasons": [],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 16000.0, "holes": 0.0, "by_grade": {"1": 100.0}, "usable": 15900.0},
 "outline": {"type": "Polygon", "coordinates": [[[160.0, 0.0], [160.0, 100.0], [0.0, 100.0], [0.0, 0.0], [160.0, 0.0]]]},
 "holes": [],
 "zones": [{"grade": 1, "kind": "ring", "uncertain": false, "shape": {"type": "Polygon", "coordinates": [[[20.0, 10.0], [20.0, 20.0], [10.0, 20.0], [10.0, 10.0], [20.0, 10.0]]]}}]
}
');
INSERT INTO "events" VALUES('03c622d55efe47a381ed131aac118c72',5,1.79878152482180070879e+09,'sending','on its way to the cutter',NULL);
INSERT INTO "events" VALUES('03c622d55efe47a381ed131aac118c72',6,1.79878152483016920089e+09,'delivered','/mnt/cutter/released.dxf',NULL);
INSERT INTO "events" VALUES('03c622d55efe47a381ed131aac118c72',7,1.7987815248349385261e+09,'pending','redelivery asked for',NULL);
INSERT INTO "events" VALUES('03c622d55efe47a381ed131aac118c72',8,1.79878152487213420866e+09,'sending','on its way to the cutter',NULL);
INSERT INTO "events" VALUES('03c622d55efe47a381ed131aac118c72',9,1.79878152487435698505e+09,'delivered','/mnt/cutter/released.dxf',NULL);
INSERT INTO "events" VALUES('0a044efdef5a4aafa4c5a970bf68631e',1,1.79878152487866806987e+09,'inspecting','opened by a goal',NULL);
INSERT INTO "events" VALUES('0a044efdef5a4aafa4c5a970bf68631e',2,1.79878152488701510431e+09,'pending','ready','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "ready",
 "reasons": [],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 18000.0, "holes": 0.0, "by_grade": {}, "usable": 18000.0},
 "outline": {"type": "Polygon", "coordinates": [[[180.0, 0.0], [180.0, 100.0], [0.0, 100.0], [0.0, 0.0], [180.0, 0.0]]]},
 "holes": [],
 "zones": []
}
');
INSERT INTO "events" VALUES('0a044efdef5a4aafa4c5a970bf68631e',3,1.79878152491974782948e+09,'sending','on its way to the cutter',NULL);
INSERT INTO "events" VALUES('0a044efdef5a4aafa4c5a970bf68631e',4,1.79878152492059373854e+09,'delivered','/mnt/cutter/twice.dxf',NULL);
INSERT INTO "events" VALUES('0eee4c7ed9ac4621ba6eaa111018eb1f',1,1.79878152500253820416e+09,'inspecting','opened by a goal',NULL);
INSERT INTO "events" VALUES('0a044efdef5a4aafa4c5a970bf68631e',5,1.79878152501105976102e+09,'held','Taken back from the cutter''s queue, as this id was inspected again.','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "held",
 "reasons": [{"code": "inspected_again", "text": "Taken back from the cutter''s queue, as this id was inspected again.", "place": null}],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 18000.0, "holes": 0.0, "by_grade": {}, "usable": 18000.0},
 "outline": {"type": "Polygon", "coordinates": [[[180.0, 0.0], [180.0, 100.0], [0.0, 100.0], [0.0, 0.0], [180.0, 0.0]]]},
 "holes": [],
 "zones": []
}
');
INSERT INTO "events" VALUES('0eee4c7ed9ac4621ba6eaa111018eb1f',2,1.79878152504465818398e+09,'pending','ready','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "ready",
 "reasons": [],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 18000.0, "holes": 0.0, "by_grade": {"1": 100.0}, "usable": 17900.0},
 "outline": {"type": "Polygon", "coordinates": [[[180.0, 0.0], [180.0, 100.0], [0.0, 100.0], [0.0, 0.0], [180.0, 0.0]]]},
 "holes": [],
 "zones": [{"grade": 1, "kind": "ring", "uncertain": false, "shape": {"type": "Polygon", "coordinates": [[[20.0, 10.0], [20.0, 20.0], [10.0, 20.0], [10.0, 10.0], [20.0, 10.0]]]}}]
}
');
INSERT INTO "events" VALUES('0eee4c7ed9ac4621ba6eaa111018eb1f',3,1.79878152508667135235e+09,'sending','on its way to the cutter',NULL);
INSERT INTO "events" VALUES('0eee4c7ed9ac4621ba6eaa111018eb1f',4,1.79878152509894800184e+09,'delivered','/mnt/cutter/twice.dxf',NULL);
INSERT INTO "events" VALUES('0a044efdef5a4aafa4c5a970bf68631e',6,1.79878152520678019524e+09,'rejected','rejected: superseded by a later inspection','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "held",
 "reasons": [{"code": "inspected_again", "text": "Taken back from the cutter''s queue, as this id was inspected again.", "place": null}, {"code": "rejected", "text": "Rejected: superseded by a later inspection", "place": null}],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 18000.0, "holes": 0.0, "by_grade": {}, "usable": 18000.0},
 "outline": {"type": "Polygon", "coordinates": [[[180.0, 0.0], [180.0, 100.0], [0.0, 100.0], [0.0, 0.0], [180.0, 0.0]]]},
 "holes": [],
 "zones": []
}
');
INSERT INTO "events" VALUES('b4f861b36c554f24a9859fd926fd25ef',1,1.79878152539195013048e+09,'inspecting','opened by a goal',NULL);
INSERT INTO "events" VALUES('b4f861b36c554f24a9859fd926fd25ef',2,1.79878152539510917668e+09,'pending','ready','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "ready",
 "reasons": [],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 20000.0, "holes": 0.0, "by_grade": {}, "usable": 20000.0},
 "outline": {"type": "Polygon", "coordinates": [[[200.0, 0.0], [200.0, 100.0], [0.0, 100.0], [0.0, 0.0], [200.0, 0.0]]]},
 "holes": [],
 "zones": []
}
');
INSERT INTO "events" VALUES('b4f861b36c554f24a9859fd926fd25ef',3,1.79878152542329168323e+09,'sending','on its way to the cutter',NULL);
INSERT INTO "events" VALUES('b4f861b36c554f24a9859fd926fd25ef',4,1.79878152542638683323e+09,'delivered','/mnt/cutter/cut.dxf',NULL);
INSERT INTO "events" VALUES('c58ef129134e43b582a56fbef3cf4085',1,1.79878152554695725437e+09,'inspecting','opened by a goal',NULL);
INSERT INTO "events" VALUES('c58ef129134e43b582a56fbef3cf4085',2,1.7987815255718491077e+09,'held','The cutter has had a hide with this id, or may have. Check the id, and remove that job there.','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "held",
 "reasons": [{"code": "already_sent", "text": "The cutter has had a hide with this id, or may have. Check the id, and remove that job there.", "place": null}],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 20000.0, "holes": 0.0, "by_grade": {"1": 100.0}, "usable": 19900.0},
 "outline": {"type": "Polygon", "coordinates": [[[200.0, 0.0], [200.0, 100.0], [0.0, 100.0], [0.0, 0.0], [200.0, 0.0]]]},
 "holes": [],
 "zones": [{"grade": 1, "kind": "ring", "uncertain": false, "shape": {"type": "Polygon", "coordinates": [[[20.0, 10.0], [20.0, 20.0], [10.0, 20.0], [10.0, 10.0], [20.0, 10.0]]]}}]
}
');
INSERT INTO "events" VALUES('3c67e50a75ef4c59a5fdb18e8a093d2c',1,1.79878152564761877064e+09,'inspecting','opened by a goal',NULL);
INSERT INTO "events" VALUES('3c67e50a75ef4c59a5fdb18e8a093d2c',2,1.79878152564844489094e+09,'failed','no frame',NULL);
INSERT INTO "events" VALUES('cf97a6f4a70d47ce8acecb56a0a44fde',1,1.79878152565513062472e+09,'inspecting','opened by a goal',NULL);
INSERT INTO "events" VALUES('cf97a6f4a70d47ce8acecb56a0a44fde',2,1.79878152565877771377e+09,'pending','ready','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "ready",
 "reasons": [],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 22000.0, "holes": 0.0, "by_grade": {}, "usable": 22000.0},
 "outline": {"type": "Polygon", "coordinates": [[[220.0, 0.0], [220.0, 100.0], [0.0, 100.0], [0.0, 0.0], [220.0, 0.0]]]},
 "holes": [],
 "zones": []
}
');
INSERT INTO "events" VALUES('cf97a6f4a70d47ce8acecb56a0a44fde',3,1.79878152569328761097e+09,'sending','on its way to the cutter',NULL);
INSERT INTO "events" VALUES('cf97a6f4a70d47ce8acecb56a0a44fde',4,1.79878152569865512851e+09,'delivered','/mnt/cutter/retried.dxf',NULL);
INSERT INTO "events" VALUES('cf15f59afd944234b342b63bbd2dfdcf',1,1.79878152583027267454e+09,'inspecting','opened by a goal',NULL);
INSERT INTO "events" VALUES('cf15f59afd944234b342b63bbd2dfdcf',2,1.79878152586675333973e+09,'held','Blurred.','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "held",
 "reasons": [{"code": "blurred", "text": "Blurred.", "place": null}],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 24000.0, "holes": 0.0, "by_grade": {}, "usable": 24000.0},
 "outline": {"type": "Polygon", "coordinates": [[[240.0, 0.0], [240.0, 100.0], [0.0, 100.0], [0.0, 0.0], [240.0, 0.0]]]},
 "holes": [],
 "zones": []
}
');
INSERT INTO "events" VALUES('cf15f59afd944234b342b63bbd2dfdcf',3,1.79878152592480611803e+09,'rejected','rejected','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "held",
 "reasons": [{"code": "blurred", "text": "Blurred.", "place": null}, {"code": "rejected", "text": "Rejected", "place": null}],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 24000.0, "holes": 0.0, "by_grade": {}, "usable": 24000.0},
 "outline": {"type": "Polygon", "coordinates": [[[240.0, 0.0], [240.0, 100.0], [0.0, 100.0], [0.0, 0.0], [240.0, 0.0]]]},
 "holes": [],
 "zones": []
}
');
INSERT INTO "events" VALUES('frame',1,1.7987815259306879044e+09,'inspecting','came with no goal','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "ready",
 "reasons": [],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 26000.0, "holes": 0.0, "by_grade": {}, "usable": 26000.0},
 "outline": {"type": "Polygon", "coordinates": [[[260.0, 0.0], [260.0, 100.0], [0.0, 100.0], [0.0, 0.0], [260.0, 0.0]]]},
 "holes": [],
 "zones": []
}
');
INSERT INTO "events" VALUES('frame',2,1.79878152597824859625e+09,'filed','ready',NULL);
INSERT INTO "events" VALUES('dropped',1,1.79878152599061441425e+09,'failed','dropped',NULL);
INSERT INTO "events" VALUES('3cf1a4236d324daea18ac7fa34d8c910',1,1.79878152601558518406e+09,'inspecting','opened by a goal',NULL);
INSERT INTO "events" VALUES('3cf1a4236d324daea18ac7fa34d8c910',2,1.79878152601947307589e+09,'pending','ready','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "ready",
 "reasons": [],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 28000.0, "holes": 0.0, "by_grade": {}, "usable": 28000.0},
 "outline": {"type": "Polygon", "coordinates": [[[280.0, 0.0], [280.0, 100.0], [0.0, 100.0], [0.0, 0.0], [280.0, 0.0]]]},
 "holes": [],
 "zones": []
}
');
INSERT INTO "events" VALUES('3cf1a4236d324daea18ac7fa34d8c910',3,1.79878152606134128575e+09,'sending','on its way to the cutter',NULL);
INSERT INTO "events" VALUES('3cf1a4236d324daea18ac7fa34d8c910',4,1.79878152607950973513e+09,'held','The cutter may or may not have this hide; look there first (the cutter at 127.0.0.1:41025: the connection was closed).','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "held",
 "reasons": [{"code": "unconfirmed", "text": "The cutter may or may not have this hide; look there first (the cutter at 127.0.0.1:41025: the connection was closed).", "place": null}],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 28000.0, "holes": 0.0, "by_grade": {}, "usable": 28000.0},
 "outline": {"type": "Polygon", "coordinates": [[[280.0, 0.0], [280.0, 100.0], [0.0, 100.0], [0.0, 0.0], [280.0, 0.0]]]},
 "holes": [],
 "zones": []
}
');
INSERT INTO "events" VALUES('3cf1a4236d324daea18ac7fa34d8c910',5,1.7987815262547402382e+09,'delivered','arrival confirmed','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "ready",
 "reasons": [],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 28000.0, "holes": 0.0, "by_grade": {}, "usable": 28000.0},
 "outline": {"type": "Polygon", "coordinates": [[[280.0, 0.0], [280.0, 100.0], [0.0, 100.0], [0.0, 0.0], [280.0, 0.0]]]},
 "holes": [],
 "zones": []
}
');
INSERT INTO "events" VALUES('f4c74ae55d134a108b80fb17c0312a07',1,1.79878152626651906971e+09,'inspecting','opened by a goal',NULL);
INSERT INTO "events" VALUES('f4c74ae55d134a108b80fb17c0312a07',2,1.79878152627086257929e+09,'pending','ready','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "ready",
 "reasons": [],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 30000.0, "holes": 0.0, "by_grade": {}, "usable": 30000.0},
 "outline": {"type": "Polygon", "coordinates": [[[300.0, 0.0], [300.0, 100.0], [0.0, 100.0], [0.0, 0.0], [300.0, 0.0]]]},
 "holes": [],
 "zones": []
}
');
INSERT INTO "events" VALUES('f4c74ae55d134a108b80fb17c0312a07',3,1.79878152631138968475e+09,'sending','on its way to the cutter',NULL);
INSERT INTO "events" VALUES('f4c74ae55d134a108b80fb17c0312a07',4,1.798781526314825058e+09,'held','The cutter may or may not have this hide; look there first (the cutter at 127.0.0.1:41025: the connection was closed).','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "held",
 "reasons": [{"code": "unconfirmed", "text": "The cutter may or may not have this hide; look there first (the cutter at 127.0.0.1:41025: the connection was closed).", "place": null}],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 30000.0, "holes": 0.0, "by_grade": {}, "usable": 30000.0},
 "outline": {"type": "Polygon", "coordinates": [[[300.0, 0.0], [300.0, 100.0], [0.0, 100.0], [0.0, 0.0], [300.0, 0.0]]]},
 "holes": [],
 "zones": []
}
');
INSERT INTO "events" VALUES('21aa9dcd729147d0a2bc759eda5aa947',1,1.79878152651457071304e+09,'inspecting','opened by a goal',NULL);
INSERT INTO "events" VALUES('21aa9dcd729147d0a2bc759eda5aa947',2,1.79878152652359914786e+09,'pending','ready','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "ready",
 "reasons": [],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 32000.0, "holes": 0.0, "by_grade": {}, "usable": 32000.0},
 "outline": {"type": "Polygon", "coordinates": [[[320.0, 0.0], [320.0, 100.0], [0.0, 100.0], [0.0, 0.0], [320.0, 0.0]]]},
 "holes": [],
 "zones": []
}
');
INSERT INTO "events" VALUES('c3bb486bd45d4feba9a61270c2d86e7c',1,1.79878152689143347734e+09,'inspecting','opened by a goal',NULL);
INSERT INTO "events" VALUES('c3bb486bd45d4feba9a61270c2d86e7c',2,1.79878152689503788947e+09,'pending','ready','{
 "format": "ladi_ros hide map",
 "format_version": 1,
 "status": "ready",
 "reasons": [],
 "species": null,
 "units": "mm",
 "areas_mm2": {"gross": 32000.0, "holes": 0.0, "by_grade": {"1": 100.0}, "usable": 31900.0},
 "outline": {"type": "Polygon", "coordinates": [[[320.0, 0.0], [320.0, 100.0], [0.0, 100.0], [0.0, 0.0], [320.0, 0.0]]]},
 "holes": [],
 "zones": [{"grade": 1, "kind": "ring", "uncertain": false, "shape": {"type": "Polygon", "coordinates": [[[20.0, 10.0], [20.0, 20.0], [10.0, 20.0], [10.0, 10.0], [20.0, 10.0]]]}}]
}
');
INSERT INTO "events" VALUES('af757f16245e4e04b6e289b2de36bf3d',1,1.79878152701250314717e+09,'inspecting','opened by a goal',NULL);
CREATE TABLE hides (
    number INTEGER PRIMARY KEY AUTOINCREMENT, capture_id TEXT NOT NULL UNIQUE, hide_id TEXT, lot TEXT, time REAL,
    stamp_ns INTEGER, recipe TEXT, recipe_digest TEXT, calibration TEXT, calibration_digest TEXT, expected_species TEXT,
    state TEXT, revision INTEGER, note TEXT, deadline REAL, species TEXT, gross_mm2 REAL, usable_mm2 REAL,
    was_held INTEGER, has_image INTEGER, mm_per_px REAL, origin_x_mm REAL, origin_y_mm REAL,
    stem TEXT, file TEXT, file_digest TEXT, recall TEXT, jobs_out INTEGER, receipt TEXT, replaces TEXT
);
INSERT INTO "hides" VALUES(1,'62e66e117737439dbf10725d0c8f21ac','plain','L-17',1.79878152428817272186e+09,0,'','','','','','delivered',4,'/mnt/cutter/plain.dxf',1.7987821242881467343e+09,'',12000.0,12000.0,0,1,1.0,0.0,0.0,'plain','/mnt/cutter/plain.dxf','e971d71cef57b3de6189ce79df2d2c617ea7ea7e547a0b8ab0b2642df0775f4f','',1,'','');
INSERT INTO "hides" VALUES(2,'fc94398586ab476ca354bde40b69b5d0','corrected','l-17',1.7987815245419354438e+09,0,'','','','','','delivered',5,'edited; the cutter has the earlier map',1.79878212454191160202e+09,'',14000.0,13900.0,0,1,1.0,0.0,0.0,'corrected','','92639c2ae3ccff476c20e47cbb2404eadbcd18e558f500398abb7ce41242d3b0','',1,'','');
INSERT INTO "hides" VALUES(3,'03c622d55efe47a381ed131aac118c72','released','',1.79878152470266413688e+09,0,'','','','','','delivered',9,'/mnt/cutter/released.dxf',1.79878212470263862607e+09,'',16000.0,15900.0,1,1,1.0,0.0,0.0,'released','/mnt/cutter/released.dxf','1685d8bc7b954828c2a87c6334d23a794954b55e0506309717020c7d02210e84','',2,'','');
INSERT INTO "hides" VALUES(4,'0a044efdef5a4aafa4c5a970bf68631e','twice','',1.79878152487850952144e+09,0,'','','','','','rejected',6,'rejected: superseded by a later inspection',1.79878212487848877908e+09,'',18000.0,18000.0,1,1,1.0,0.0,0.0,'','','34bffb390dda3450a5b8d4da7df6e785c2414e674715f2c47e263f6946abad75','',0,'','');
INSERT INTO "hides" VALUES(5,'0eee4c7ed9ac4621ba6eaa111018eb1f','twice','',1.79878152500238919254e+09,0,'','','','','','delivered',4,'/mnt/cutter/twice.dxf',1.79878212500237488749e+09,'',18000.0,17900.0,0,1,1.0,0.0,0.0,'twice','/mnt/cutter/twice.dxf','9a30572aec08b5f05b133571b3e8e2ed1b76bd14740ccc38685e11082b083630','',1,'','4');
INSERT INTO "hides" VALUES(6,'b4f861b36c554f24a9859fd926fd25ef','cut','',1.79878152539179706577e+09,0,'','','','','','delivered',4,'/mnt/cutter/cut.dxf',1.79878212539177775386e+09,'',20000.0,20000.0,0,1,1.0,0.0,0.0,'cut','','1c04367641e8d2095b17c9f0c3d7fa77af65df1a71589069906e311c43e806f9','',1,'','');
INSERT INTO "hides" VALUES(7,'c58ef129134e43b582a56fbef3cf4085','cut','',1.79878152554681253433e+09,0,'','','','','','held',2,'The cutter has had a hide with this id, or may have. Check the id, and remove that job there.',1.79878212554679656025e+09,'',20000.0,19900.0,1,1,1.0,0.0,0.0,'cut~2','','','',0,'','6');
INSERT INTO "hides" VALUES(8,'3c67e50a75ef4c59a5fdb18e8a093d2c','retried','',1.79878152564747118948e+09,0,'','','','','','failed',2,'no frame',1.79878212564745616915e+09,'',0.0,0.0,0,0,0.0,0.0,0.0,'','','','',0,'','');
INSERT INTO "hides" VALUES(9,'cf97a6f4a70d47ce8acecb56a0a44fde','retried','',1.79878152565497231481e+09,0,'','','','','','delivered',4,'/mnt/cutter/retried.dxf',1.79878212565495085718e+09,'',22000.0,22000.0,0,1,1.0,0.0,0.0,'retried','/mnt/cutter/retried.dxf','5e74c99073754fffb3e955d87ba56a5a1b1405bb82f994178bc78aeb2ccc4d36','',1,'','8');
INSERT INTO "hides" VALUES(10,'cf15f59afd944234b342b63bbd2dfdcf','rejected','',1.79878152583009815216e+09,0,'','','','','','rejected',3,'rejected',1.79878212583007240292e+09,'',24000.0,24000.0,1,1,1.0,0.0,0.0,'rejected','','','',0,'','');
INSERT INTO "hides" VALUES(11,'frame','','',1.79878152593016958239e+09,5,'','','','','','filed',2,'ready',0.0,'',26000.0,26000.0,0,0,0.0,0.0,0.0,'frame-0-000000005','','','',0,'','');
INSERT INTO "hides" VALUES(12,'dropped','','',1.79878152599044632909e+09,6,'','','','','','failed',1,'dropped',0.0,'',0.0,0.0,0,0,0.0,0.0,0.0,'','','','',0,'','');
INSERT INTO "hides" VALUES(13,'3cf1a4236d324daea18ac7fa34d8c910','confirmed','',1.79878152601535844798e+09,0,'','','','','','delivered',5,'arrival confirmed',1.79878212601533675192e+09,'',28000.0,28000.0,1,1,1.0,0.0,0.0,'confirmed','','7800f630835f564d94a9d11f564dc819b8a8c6a8540c7d870c6dc0b198ca6964','',1,'','');
INSERT INTO "hides" VALUES(14,'f4c74ae55d134a108b80fb17c0312a07','unconfirmed','',1.7987815262663443089e+09,0,'','','','','','held',4,'The cutter may or may not have this hide; look there first (the cutter at 127.0.0.1:41025: the connection was closed).',1.79878212626632213587e+09,'',30000.0,30000.0,1,1,1.0,0.0,0.0,'unconfirmed','','635c7486692d2dbf392ff19c6cabc97900c4d05cde806da2e6fe70c749351801','',1,'','');
INSERT INTO "hides" VALUES(15,'21aa9dcd729147d0a2bc759eda5aa947','Häute','',1.79878152651421928409e+09,0,'','','','','','pending',2,'ready',1.79878212651419258118e+09,'',32000.0,32000.0,0,1,1.0,0.0,0.0,'Ha%CC%88ute','','','',0,'','');
INSERT INTO "hides" VALUES(16,'c3bb486bd45d4feba9a61270c2d86e7c','Häute','',1.79878152689127683637e+09,0,'','','','','','pending',2,'ready',1.79878212689126348497e+09,'',32000.0,31900.0,0,1,1.0,0.0,0.0,'Häute','','','',0,'','');
INSERT INTO "hides" VALUES(17,'af757f16245e4e04b6e289b2de36bf3d','interrupted','',1.79878152701235389707e+09,0,'','','','','','inspecting',1,'opened by a goal',1.79878212701234149934e+09,'',0.0,0.0,0,0,0.0,0.0,0.0,'','','','',0,'','');
CREATE INDEX by_state ON hides (state);
CREATE INDEX by_id ON hides (hide_id);
CREATE INDEX by_lot ON hides (lot);
CREATE INDEX by_time ON hides (time);
CREATE INDEX by_stem ON hides (stem);
CREATE INDEX by_file ON hides (file);
CREATE INDEX with_image ON hides (number) WHERE has_image;
CREATE INDEX to_recall ON hides (number) WHERE recall != '';
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('hides',17);
COMMIT;

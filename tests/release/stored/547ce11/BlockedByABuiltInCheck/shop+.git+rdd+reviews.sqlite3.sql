PRAGMA user_version = 1;
CREATE TABLE rounds (serial INTEGER PRIMARY KEY, id TEXT NOT NULL, key TEXT NOT NULL,
           worktree TEXT NOT NULL, touched INTEGER NOT NULL, ended INTEGER NOT NULL DEFAULT 0,
           blocked INTEGER NOT NULL DEFAULT 0, weight INTEGER, body BLOB NOT NULL);
INSERT INTO rounds (serial, id, key, worktree, touched, ended, blocked, weight, body) VALUES (1, '4b6b96d6', 'ad3ee3e63df0405ea829579c91944f22d600cbeca00b061ba4246c376afa4e40', '<WORLD>/shop/.git', 2, 0, 1, 86, CAST('{"id":"4b6b96d6","key":"ad3ee3e63df0405ea829579c91944f22d600cbeca00b061ba4246c376afa4e40","files":[[null,["shapes.py","100644","e844be2ea8f48e337ab640d835f38a63b90d32e6"]]],"scope":{"projection":"workspace","base_ref":null,"committed_only":false,"tip":null,"paths":[],"typed_as":null},"base":"61845c6522c97768b8d195f3bd39f2a7a3018225","head":"61845c6522c97768b8d195f3bd39f2a7a3018225","compared":"the working tree against origin/main","created":1798898779.6626685,"worktree":"<WORLD>/shop/.git","branch":"work","era":"","vouched":[[null,["shapes.py","100644","e844be2ea8f48e337ab640d835f38a63b90d32e6"]]],"level":"medium","levels":{"shapes.py":"medium"},"lenses":["reliability"],"evidence":[{"rule":"unparsed","path":"shapes.py","line":1,"reason":"the syntax cannot be read from here on","level":"medium","side":"new","minor":false}],"builtin":[{"id":"27ffc702","path":"shapes.py","line":1,"side":"new","quote":"<<<<<<< ours","severity":"blocker","claim":"A merge left its conflict markers here.","fix":"Keep the right lines and delete the markers.","state":"open","source":"builtin","rule":"conflict-marker","reason":"","also":[],"replacement":null,"digest":"650cac4fbc89"}],"reading":[[null,["shapes.py","100644","e844be2ea8f48e337ab640d835f38a63b90d32e6"]]],"reading_lenses":["reliability"],"parts":1,"prompt_size":200000,"generated":[],"guidance":[],"task":null,"intent":"","messages":"","notes":[],"dismissed":[],"unlike_head":null,"has_context":true,"parent":0,"inherited":[],"readers":[],"one_reader":false,"stretches":[],"correction":[],"validating":[],"budget":20,"spent":false,"held":"","results":{"reliability:1":{"reviewer":"command:scripted-model","summary":"Read it.","shown":[["shapes.py",[],[[1,8]],8,false]]}},"looks":{},"checks":[],"secrets_in_history":[],"consented":false,"dismissals":{},"reviewer":"command:scripted-model","model":null}' AS BLOB));
CREATE INDEX rounds_by_key ON rounds (key);
CREATE INDEX rounds_by_id ON rounds (id);
CREATE INDEX rounds_by_use ON rounds (touched);
CREATE INDEX rounds_blocked ON rounds (touched) WHERE blocked;
CREATE INDEX rounds_with_content ON rounds (touched, weight) WHERE weight IS NOT NULL;
CREATE TABLE receipts (serial INTEGER PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE links (serial INTEGER NOT NULL, path TEXT NOT NULL, after TEXT NOT NULL,
           body BLOB NOT NULL);
CREATE INDEX links_by_result ON links (path, after, serial);
CREATE INDEX links_by_path ON links (path, serial);
CREATE INDEX links_by_round ON links (serial);
CREATE TABLE blobs (oid TEXT PRIMARY KEY, data NOT NULL);
INSERT INTO blobs (oid, data) VALUES ('e844be2ea8f48e337ab640d835f38a63b90d32e6', X'78012dcc310e80201044d17e4f3125182aed0c7a171256a141b32ef1fa12f0b53f33de77b8aa3c14f940100ee6cd519343e27c26b52ba111d62a053d61fa1b11dd928b9a3e9b1d166b691b681fa0eda7bd7fe78a1f9e');
CREATE TABLE holds (serial INTEGER, oid TEXT, PRIMARY KEY (serial, oid)) WITHOUT ROWID;
INSERT INTO holds (serial, oid) VALUES (1, 'e844be2ea8f48e337ab640d835f38a63b90d32e6');
CREATE INDEX holds_by_blob ON holds (oid);
CREATE TABLE findings (id TEXT PRIMARY KEY, path TEXT NOT NULL, open INTEGER NOT NULL,
           body BLOB NOT NULL);
INSERT INTO findings (id, path, open, body) VALUES ('27ffc702', 'shapes.py', 1, CAST('{"finding":{"id":"27ffc702","path":"shapes.py","line":1,"side":"new","quote":"<<<<<<< ours","severity":"blocker","claim":"A merge left its conflict markers here.","fix":"Keep the right lines and delete the markers.","state":"open","source":"builtin","rule":"conflict-marker","reason":"","also":[],"replacement":null,"digest":"650cac4fbc89"},"version":["shapes.py","100644","e844be2ea8f48e337ab640d835f38a63b90d32e6"],"on_changed_line":true,"base":"61845c6522c97768b8d195f3bd39f2a7a3018225","era":"","branch":"work","anchors":[["shapes.py","new","650cac4fbc89",["2485b7642613"],false]]}' AS BLOB));
CREATE INDEX findings_by_path ON findings (path);
CREATE INDEX findings_open ON findings (open);
CREATE TABLE dismissals (id TEXT PRIMARY KEY, body BLOB NOT NULL);

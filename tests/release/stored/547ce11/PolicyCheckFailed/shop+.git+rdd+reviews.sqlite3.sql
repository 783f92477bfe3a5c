PRAGMA user_version = 1;
CREATE TABLE rounds (serial INTEGER PRIMARY KEY, id TEXT NOT NULL, key TEXT NOT NULL,
           worktree TEXT NOT NULL, touched INTEGER NOT NULL, ended INTEGER NOT NULL DEFAULT 0,
           blocked INTEGER NOT NULL DEFAULT 0, weight INTEGER, body BLOB NOT NULL);
INSERT INTO rounds (serial, id, key, worktree, touched, ended, blocked, weight, body) VALUES (1, '0182f37c', '07fe50bf6338372b58d07be63940539e59cd38bd343f6eb1471103fd72607491', '<WORLD>/shop/.git', 2, 0, 1, 45, CAST('{"id":"0182f37c","key":"07fe50bf6338372b58d07be63940539e59cd38bd343f6eb1471103fd72607491","files":[[null,["sizes.py","100644","ec69afea0cf37a57e6fafe62625b77014d521da2"]]],"scope":{"projection":"workspace","base_ref":null,"committed_only":false,"tip":null,"paths":[],"typed_as":null},"base":"d7aa69586b8bac1797fbacb689786a5ab30a5867","head":"d7aa69586b8bac1797fbacb689786a5ab30a5867","compared":"the working tree against origin/main","created":1798898784.064425,"worktree":"<WORLD>/shop/.git","branch":"work","era":"","vouched":[[null,["sizes.py","100644","ec69afea0cf37a57e6fafe62625b77014d521da2"]]],"level":"medium","levels":{"sizes.py":"medium"},"lenses":["resilience"],"evidence":[{"rule":"size-around","path":"sizes.py","line":0,"reason":"the path has `sizes` (sizes and buffers)","level":"medium","side":"new","minor":true},{"rule":"code","path":"sizes.py","line":0,"reason":"code or configuration changed","level":"medium","side":"new","minor":false}],"builtin":[{"id":"6bc5b885","path":"sizes.py","line":1,"side":"new","quote":"def height(rows):","severity":"suggestion","claim":"Nothing refers to the new function `height`.","fix":"Call it, or remove it.","state":"open","source":"builtin","rule":"unused-function","reason":"","also":[],"replacement":null,"digest":"90c845816fcb"}],"reading":[[null,["sizes.py","100644","ec69afea0cf37a57e6fafe62625b77014d521da2"]]],"reading_lenses":["resilience"],"parts":1,"prompt_size":200000,"generated":[],"guidance":[],"task":null,"intent":"","messages":"","notes":[],"dismissed":[],"unlike_head":null,"has_context":true,"parent":0,"inherited":[],"readers":[],"one_reader":false,"stretches":[],"correction":[],"validating":[],"budget":20,"spent":false,"held":"","results":{"resilience:1":{"reviewer":"command:scripted-model","summary":"Read it.","shown":[["sizes.py",[],[[1,2]],2,false]]}},"looks":{},"checks":[{"name":"tests","status":"failed","detail":"(exit code 1)","untrusted":false}],"secrets_in_history":[],"consented":false,"dismissals":{},"reviewer":"command:scripted-model","model":null}' AS BLOB));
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
INSERT INTO blobs (oid, data) VALUES ('ec69afea0cf37a57e6fafe62625b77014d521da2', X'78014b494d53c848cd4ccf28d128ca2f2fd6b4e2520082a2d492d2a23c85e2d25c88a88296823117003bf80d81');
CREATE TABLE holds (serial INTEGER, oid TEXT, PRIMARY KEY (serial, oid)) WITHOUT ROWID;
INSERT INTO holds (serial, oid) VALUES (1, 'ec69afea0cf37a57e6fafe62625b77014d521da2');
CREATE INDEX holds_by_blob ON holds (oid);
CREATE TABLE findings (id TEXT PRIMARY KEY, path TEXT NOT NULL, open INTEGER NOT NULL,
           body BLOB NOT NULL);
CREATE INDEX findings_by_path ON findings (path);
CREATE INDEX findings_open ON findings (open);
CREATE TABLE dismissals (id TEXT PRIMARY KEY, body BLOB NOT NULL);

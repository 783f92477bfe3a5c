PRAGMA user_version = 1;
CREATE TABLE rounds (serial INTEGER PRIMARY KEY, id TEXT NOT NULL, key TEXT NOT NULL,
           worktree TEXT NOT NULL, touched INTEGER NOT NULL, ended INTEGER NOT NULL DEFAULT 0,
           blocked INTEGER NOT NULL DEFAULT 0, weight INTEGER, body BLOB NOT NULL);
INSERT INTO rounds (serial, id, key, worktree, touched, ended, blocked, weight, body) VALUES (1, '53b20345', '63b6b094c207603ff3cf09b3e63d3916601f5b643fd4c29e73756d68b0572032', '<WORLD>/shop/.git', 2, 0, 0, 45, CAST('{"id":"53b20345","key":"63b6b094c207603ff3cf09b3e63d3916601f5b643fd4c29e73756d68b0572032","files":[[null,["sizes.py","100644","b9595a0c7d1e7b3a509df764f3ae07934b778791"]]],"scope":{"projection":"workspace","base_ref":null,"committed_only":false,"tip":null,"paths":[],"typed_as":null},"base":"56300a8213e68cd931372a16ae61a6e36611a486","head":"56300a8213e68cd931372a16ae61a6e36611a486","compared":"the working tree against origin/main","created":1798898784.9283204,"worktree":"<WORLD>/shop/.git","branch":"work","era":"","vouched":[[null,["sizes.py","100644","b9595a0c7d1e7b3a509df764f3ae07934b778791"]]],"level":"medium","levels":{"sizes.py":"medium"},"lenses":["resilience"],"evidence":[{"rule":"size-changed","path":"sizes.py","line":2,"reason":"`len` is on a changed line (sizes and buffers)","level":"medium","side":"new","minor":true},{"rule":"code","path":"sizes.py","line":0,"reason":"code or configuration changed","level":"medium","side":"new","minor":false}],"builtin":[{"id":"6bc5b885","path":"sizes.py","line":1,"side":"new","quote":"def height(rows):","severity":"suggestion","claim":"Nothing refers to the new function `height`.","fix":"Call it, or remove it.","state":"open","source":"builtin","rule":"unused-function","reason":"","also":[],"replacement":null,"digest":"90c845816fcb"}],"reading":[[null,["sizes.py","100644","b9595a0c7d1e7b3a509df764f3ae07934b778791"]]],"reading_lenses":["resilience"],"parts":1,"prompt_size":200000,"generated":[],"guidance":[],"task":null,"intent":"","messages":"","notes":[],"dismissed":[],"unlike_head":null,"has_context":true,"parent":0,"inherited":[],"readers":[],"one_reader":false,"stretches":[],"correction":[],"validating":[],"budget":20,"spent":false,"held":"","results":{"resilience:1":{"reviewer":"command:scripted-model","summary":"Read it.","shown":[["sizes.py",[],[[1,2]],2,false]]}},"looks":{},"checks":[{"name":"tests","status":"not run","detail":"you have not trusted its command: grep -q len sizes.py","untrusted":true}],"secrets_in_history":[],"consented":false,"dismissals":{},"reviewer":"command:scripted-model","model":null}' AS BLOB));
CREATE INDEX rounds_by_key ON rounds (key);
CREATE INDEX rounds_by_id ON rounds (id);
CREATE INDEX rounds_by_use ON rounds (touched);
CREATE INDEX rounds_blocked ON rounds (touched) WHERE blocked;
CREATE INDEX rounds_with_content ON rounds (touched, weight) WHERE weight IS NOT NULL;
CREATE TABLE receipts (serial INTEGER PRIMARY KEY, body BLOB NOT NULL);
INSERT INTO receipts (serial, body) VALUES (1, CAST('{"review":"53b20345","outcome":"approved","created":1798898784.9805205,"reviewers":["command:scripted-model"],"dismissals":[],"checks":{"tests":"not run"},"signer":"","raised":[],"one_reader":false}' AS BLOB));
CREATE TABLE links (serial INTEGER NOT NULL, path TEXT NOT NULL, after TEXT NOT NULL,
           body BLOB NOT NULL);
INSERT INTO links (serial, path, after, body) VALUES (1, 'sizes.py', 'b9595a0c7d1e7b3a509df764f3ae07934b778791', CAST('[[null,["sizes.py","100644","b9595a0c7d1e7b3a509df764f3ae07934b778791"]],"medium",1,"read"]' AS BLOB));
CREATE INDEX links_by_result ON links (path, after, serial);
CREATE INDEX links_by_path ON links (path, serial);
CREATE INDEX links_by_round ON links (serial);
CREATE TABLE blobs (oid TEXT PRIMARY KEY, data NOT NULL);
INSERT INTO blobs (oid, data) VALUES ('b9595a0c7d1e7b3a509df764f3ae07934b778791', X'78014b494d53c848cd4ccf28d128ca2f2fd6b4e2520082a2d492d2a23c859cd43c88a88296823117003ad20d6b');
CREATE TABLE holds (serial INTEGER, oid TEXT, PRIMARY KEY (serial, oid)) WITHOUT ROWID;
INSERT INTO holds (serial, oid) VALUES (1, 'b9595a0c7d1e7b3a509df764f3ae07934b778791');
CREATE INDEX holds_by_blob ON holds (oid);
CREATE TABLE findings (id TEXT PRIMARY KEY, path TEXT NOT NULL, open INTEGER NOT NULL,
           body BLOB NOT NULL);
CREATE INDEX findings_by_path ON findings (path);
CREATE INDEX findings_open ON findings (open);
CREATE TABLE dismissals (id TEXT PRIMARY KEY, body BLOB NOT NULL);

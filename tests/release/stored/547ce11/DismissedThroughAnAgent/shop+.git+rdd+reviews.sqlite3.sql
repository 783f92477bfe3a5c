PRAGMA user_version = 1;
CREATE TABLE rounds (serial INTEGER PRIMARY KEY, id TEXT NOT NULL, key TEXT NOT NULL,
           worktree TEXT NOT NULL, touched INTEGER NOT NULL, ended INTEGER NOT NULL DEFAULT 0,
           blocked INTEGER NOT NULL DEFAULT 0, weight INTEGER, body BLOB NOT NULL);
INSERT INTO rounds (serial, id, key, worktree, touched, ended, blocked, weight, body) VALUES (1, 'e2b89341', 'cb6ec63e554d8f290b3ba5bee7223dcc0d8e52d4877f9e8abe390dbae2b6d86d', '<WORLD>/shop/.git', 4, 0, 0, 45, CAST('{"id":"e2b89341","key":"cb6ec63e554d8f290b3ba5bee7223dcc0d8e52d4877f9e8abe390dbae2b6d86d","files":[[null,["sizes.py","100644","bf058759168e75b0bf30264fbad739d9a0d46625"]]],"scope":{"projection":"workspace","base_ref":null,"committed_only":false,"tip":null,"paths":[],"typed_as":null},"base":"ee1e95f3064354d075c8b0de23defc38bee7a21c","head":"ee1e95f3064354d075c8b0de23defc38bee7a21c","compared":"the working tree against origin/main","created":1798898774.9253297,"worktree":"<WORLD>/shop/.git","branch":"work","era":"","vouched":[[null,["sizes.py","100644","bf058759168e75b0bf30264fbad739d9a0d46625"]]],"level":"medium","levels":{"sizes.py":"medium"},"lenses":["resilience"],"evidence":[{"rule":"size-around","path":"sizes.py","line":0,"reason":"the path has `sizes` (sizes and buffers)","level":"medium","side":"new","minor":true},{"rule":"code","path":"sizes.py","line":0,"reason":"code or configuration changed","level":"medium","side":"new","minor":false}],"builtin":[{"id":"6bc5b885","path":"sizes.py","line":1,"side":"new","quote":"def height(rows):","severity":"suggestion","claim":"Nothing refers to the new function `height`.","fix":"Call it, or remove it.","state":"open","source":"builtin","rule":"unused-function","reason":"","also":[],"replacement":null,"digest":"90c845816fcb"}],"reading":[[null,["sizes.py","100644","bf058759168e75b0bf30264fbad739d9a0d46625"]]],"reading_lenses":["resilience"],"parts":1,"prompt_size":200000,"generated":[],"guidance":[],"task":null,"intent":"","messages":"","notes":[],"dismissed":[],"unlike_head":null,"has_context":true,"parent":0,"inherited":[],"readers":[],"one_reader":false,"stretches":[],"correction":[],"validating":[],"budget":20,"spent":false,"held":"","results":{"resilience:1":{"reviewer":"command:scripted-model","summary":"Read it.","findings":[{"id":"abb0b207","path":"sizes.py","line":2,"side":"new","quote":"return BUG(rows) * 3","severity":"blocker","claim":"It fails.","fix":"Do not fail.","state":"open","source":"resilience","rule":"","reason":"","also":[],"replacement":null,"digest":"9cc1aeb0cd93"}],"shown":[["sizes.py",[],[[1,2]],2,false]]},"refuter":{"reviewer":"command:scripted-model","verdicts":{"abb0b207":["stands","I looked."]},"shown":[]}},"looks":{},"checks":[],"secrets_in_history":[],"consented":false,"dismissals":{"abb0b207":{"id":"abb0b207","path":"sizes.py","side":"new","digest":"9cc1aeb0cd93","reason":"It is generated","authorization":"relayed","signer":""}},"reviewer":"command:scripted-model","model":null}' AS BLOB));
CREATE INDEX rounds_by_key ON rounds (key);
CREATE INDEX rounds_by_id ON rounds (id);
CREATE INDEX rounds_by_use ON rounds (touched);
CREATE INDEX rounds_blocked ON rounds (touched) WHERE blocked;
CREATE INDEX rounds_with_content ON rounds (touched, weight) WHERE weight IS NOT NULL;
CREATE TABLE receipts (serial INTEGER PRIMARY KEY, body BLOB NOT NULL);
INSERT INTO receipts (serial, body) VALUES (1, CAST('{"review":"e2b89341","outcome":"approved","created":1798898775.0578113,"reviewers":["command:scripted-model"],"dismissals":[{"id":"abb0b207","path":"sizes.py","side":"new","digest":"9cc1aeb0cd93","reason":"It is generated","authorization":"relayed","signer":""}],"checks":{},"signer":"","raised":[],"one_reader":false}' AS BLOB));
CREATE TABLE links (serial INTEGER NOT NULL, path TEXT NOT NULL, after TEXT NOT NULL,
           body BLOB NOT NULL);
INSERT INTO links (serial, path, after, body) VALUES (1, 'sizes.py', 'bf058759168e75b0bf30264fbad739d9a0d46625', CAST('[[null,["sizes.py","100644","bf058759168e75b0bf30264fbad739d9a0d46625"]],"medium",1,"read"]' AS BLOB));
CREATE INDEX links_by_result ON links (path, after, serial);
CREATE INDEX links_by_path ON links (path, serial);
CREATE INDEX links_by_round ON links (serial);
CREATE TABLE blobs (oid TEXT PRIMARY KEY, data NOT NULL);
INSERT INTO blobs (oid, data) VALUES ('bf058759168e75b0bf30264fbad739d9a0d46625', X'78014b494d53c848cd4ccf28d128ca2f2fd6b4e2520082a2d492d2a23c05a7507788a882968231170035e20d0a');
CREATE TABLE holds (serial INTEGER, oid TEXT, PRIMARY KEY (serial, oid)) WITHOUT ROWID;
INSERT INTO holds (serial, oid) VALUES (1, 'bf058759168e75b0bf30264fbad739d9a0d46625');
CREATE INDEX holds_by_blob ON holds (oid);
CREATE TABLE findings (id TEXT PRIMARY KEY, path TEXT NOT NULL, open INTEGER NOT NULL,
           body BLOB NOT NULL);
CREATE INDEX findings_by_path ON findings (path);
CREATE INDEX findings_open ON findings (open);
CREATE TABLE dismissals (id TEXT PRIMARY KEY, body BLOB NOT NULL);
INSERT INTO dismissals (id, body) VALUES ('abb0b207', CAST('{"id":"abb0b207","path":"sizes.py","side":"new","digest":"9cc1aeb0cd93","reason":"It is generated","authorization":"relayed","signer":""}' AS BLOB));

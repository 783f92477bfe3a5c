PRAGMA user_version = 1;
CREATE TABLE rounds (serial INTEGER PRIMARY KEY, id TEXT NOT NULL, key TEXT NOT NULL,
           worktree TEXT NOT NULL, touched INTEGER NOT NULL, ended INTEGER NOT NULL DEFAULT 0,
           blocked INTEGER NOT NULL DEFAULT 0, weight INTEGER, body BLOB NOT NULL);
INSERT INTO rounds (serial, id, key, worktree, touched, ended, blocked, weight, body) VALUES (1, '63f29676', 'a247b1be9a46d0259984ac3b2958f67593ea98dbc4cbe3c706e5aec96384d31e', '<WORLD>/shop/.git', 5, 0, 0, 66, CAST('{"id":"63f29676","key":"a247b1be9a46d0259984ac3b2958f67593ea98dbc4cbe3c706e5aec96384d31e","files":[[null,["shapes.py","100644","863dcb9e3bc1aae6d2bd6703d1c981b7fa62a94b"]]],"scope":{"projection":"workspace","base_ref":null,"committed_only":false,"tip":null,"paths":[],"typed_as":null},"base":"d74ee5bec21b0c85c1bd598b037a9b4a053a5377","head":"d74ee5bec21b0c85c1bd598b037a9b4a053a5377","compared":"the working tree against origin/main","created":1798898780.571432,"worktree":"<WORLD>/shop/.git","branch":"work","era":"","vouched":[[null,["shapes.py","100644","863dcb9e3bc1aae6d2bd6703d1c981b7fa62a94b"]]],"level":"high","levels":{"shapes.py":"high"},"lenses":["risk","reliability","resilience","readability"],"evidence":[{"rule":"lens-security","path":"shapes.py","line":2,"reason":"a lens says that this touches security: The area bounds an upload.","level":"high","side":"new","minor":false},{"rule":"code","path":"shapes.py","line":0,"reason":"code or configuration changed","level":"medium","side":"new","minor":false}],"builtin":[],"reading":[[null,["shapes.py","100644","863dcb9e3bc1aae6d2bd6703d1c981b7fa62a94b"]]],"reading_lenses":["risk","reliability","resilience","readability"],"parts":1,"prompt_size":200000,"generated":[],"guidance":[],"task":null,"intent":"","messages":"","notes":[],"dismissed":[],"unlike_head":null,"has_context":true,"parent":0,"inherited":[],"readers":[],"one_reader":false,"stretches":[],"correction":[],"validating":[],"budget":20,"spent":false,"held":"","results":{"reliability:1":{"reviewer":"command:scripted-model","summary":"Read it.","shown":[["shapes.py",[],[[1,5]],5,false]],"security":{"id":"35dfe9f6","path":"shapes.py","line":2,"side":"new","quote":"return width * height","severity":"warning","claim":"The area bounds an upload.","fix":"","state":"open","source":"reliability","rule":"","reason":"","also":[],"replacement":null,"digest":"1f07474d0ff6"}},"risk:1":{"reviewer":"command:scripted-model","summary":"Read it.","shown":[["shapes.py",[],[[1,5]],5,false]]},"resilience:1":{"reviewer":"command:scripted-model","summary":"Read it.","shown":[["shapes.py",[],[[1,5]],5,false]]},"readability:1":{"reviewer":"command:scripted-model","summary":"Read it.","shown":[["shapes.py",[],[[1,5]],5,false]]}},"looks":{},"checks":[],"secrets_in_history":[],"consented":false,"dismissals":{},"reviewer":"command:scripted-model","model":null}' AS BLOB));
CREATE INDEX rounds_by_key ON rounds (key);
CREATE INDEX rounds_by_id ON rounds (id);
CREATE INDEX rounds_by_use ON rounds (touched);
CREATE INDEX rounds_blocked ON rounds (touched) WHERE blocked;
CREATE INDEX rounds_with_content ON rounds (touched, weight) WHERE weight IS NOT NULL;
CREATE TABLE receipts (serial INTEGER PRIMARY KEY, body BLOB NOT NULL);
INSERT INTO receipts (serial, body) VALUES (1, CAST('{"review":"63f29676","outcome":"approved","created":1798898780.6459234,"reviewers":["command:scripted-model"],"dismissals":[],"checks":{},"signer":"","raised":[{"rule":"lens-security","path":"shapes.py","line":2,"reason":"a lens says that this touches security: The area bounds an upload.","level":"high","side":"new","minor":false}],"one_reader":false}' AS BLOB));
CREATE TABLE links (serial INTEGER NOT NULL, path TEXT NOT NULL, after TEXT NOT NULL,
           body BLOB NOT NULL);
INSERT INTO links (serial, path, after, body) VALUES (1, 'shapes.py', '863dcb9e3bc1aae6d2bd6703d1c981b7fa62a94b', CAST('[[null,["shapes.py","100644","863dcb9e3bc1aae6d2bd6703d1c981b7fa62a94b"]],"high",4,"read"]' AS BLOB));
CREATE INDEX links_by_result ON links (path, after, serial);
CREATE INDEX links_by_path ON links (path, serial);
CREATE INDEX links_by_round ON links (serial);
CREATE TABLE blobs (oid TEXT PRIMARY KEY, data NOT NULL);
INSERT INTO blobs (oid, data) VALUES ('863dcb9e3bc1aae6d2bd6703d1c981b7fa62a94b', X'78014b494d53482c4a4dd428cf4c29c9d051c848cd4ccf28d1b4e2520082a2d492d2a23c05b0948216548e8b8baba02833af4403accd4847c15853930b0043dd15e7');
CREATE TABLE holds (serial INTEGER, oid TEXT, PRIMARY KEY (serial, oid)) WITHOUT ROWID;
INSERT INTO holds (serial, oid) VALUES (1, '863dcb9e3bc1aae6d2bd6703d1c981b7fa62a94b');
CREATE INDEX holds_by_blob ON holds (oid);
CREATE TABLE findings (id TEXT PRIMARY KEY, path TEXT NOT NULL, open INTEGER NOT NULL,
           body BLOB NOT NULL);
INSERT INTO findings (id, path, open, body) VALUES ('security-35dfe9f6', 'shapes.py', 0, CAST('{"finding":{"id":"35dfe9f6","path":"shapes.py","line":2,"side":"new","quote":"return width * height","severity":"warning","claim":"The area bounds an upload.","fix":"","state":"open","source":"reliability","rule":"","reason":"","also":[],"replacement":null,"digest":"1f07474d0ff6"},"version":["shapes.py","100644","863dcb9e3bc1aae6d2bd6703d1c981b7fa62a94b"],"on_changed_line":true,"base":"d74ee5bec21b0c85c1bd598b037a9b4a053a5377","era":"","branch":"work","anchors":[["shapes.py","new","1f07474d0ff6",["2485b7642613"],false]]}' AS BLOB));
CREATE INDEX findings_by_path ON findings (path);
CREATE INDEX findings_open ON findings (open);
CREATE TABLE dismissals (id TEXT PRIMARY KEY, body BLOB NOT NULL);

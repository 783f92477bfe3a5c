PRAGMA user_version = 1;
CREATE TABLE rounds (serial INTEGER PRIMARY KEY, id TEXT NOT NULL, key TEXT NOT NULL,
           worktree TEXT NOT NULL, touched INTEGER NOT NULL, ended INTEGER NOT NULL DEFAULT 0,
           blocked INTEGER NOT NULL DEFAULT 0, weight INTEGER, body BLOB NOT NULL);
INSERT INTO rounds (serial, id, key, worktree, touched, ended, blocked, weight, body) VALUES (1, '43d79db7', 'a247b1be9a46d0259984ac3b2958f67593ea98dbc4cbe3c706e5aec96384d31e', '<WORLD>/shop/.git', 1, 0, 0, 66, CAST('{"id":"43d79db7","key":"a247b1be9a46d0259984ac3b2958f67593ea98dbc4cbe3c706e5aec96384d31e","files":[[null,["shapes.py","100644","863dcb9e3bc1aae6d2bd6703d1c981b7fa62a94b"]]],"scope":{"projection":"workspace","base_ref":null,"committed_only":false,"tip":null,"paths":[],"typed_as":null},"base":"de63c88877d6b1cb9c36f6961fd0a3beaa6183c3","head":"de63c88877d6b1cb9c36f6961fd0a3beaa6183c3","compared":"the working tree against origin/main","created":1798898758.4828882,"worktree":"<WORLD>/shop/.git","branch":"work","era":"","vouched":[[null,["shapes.py","100644","863dcb9e3bc1aae6d2bd6703d1c981b7fa62a94b"]]],"level":"medium","levels":{"shapes.py":"medium"},"lenses":["reliability"],"evidence":[{"rule":"code","path":"shapes.py","line":0,"reason":"code or configuration changed","level":"medium","side":"new","minor":false}],"builtin":[],"reading":[[null,["shapes.py","100644","863dcb9e3bc1aae6d2bd6703d1c981b7fa62a94b"]]],"reading_lenses":["reliability"],"parts":1,"prompt_size":200000,"generated":[],"guidance":[],"task":null,"intent":"","messages":"","notes":[],"dismissed":[],"unlike_head":null,"has_context":true,"parent":0,"inherited":[],"readers":[],"one_reader":false,"stretches":[],"correction":[],"validating":[],"budget":20,"spent":false,"held":"","results":{},"looks":{},"checks":[],"secrets_in_history":[],"consented":false,"dismissals":{},"reviewer":"host","model":null}' AS BLOB));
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
INSERT INTO blobs (oid, data) VALUES ('863dcb9e3bc1aae6d2bd6703d1c981b7fa62a94b', X'78014b494d53482c4a4dd428cf4c29c9d051c848cd4ccf28d1b4e2520082a2d492d2a23c05b0948216548e8b8baba02833af4403accd4847c15853930b0043dd15e7');
CREATE TABLE holds (serial INTEGER, oid TEXT, PRIMARY KEY (serial, oid)) WITHOUT ROWID;
INSERT INTO holds (serial, oid) VALUES (1, '863dcb9e3bc1aae6d2bd6703d1c981b7fa62a94b');
CREATE INDEX holds_by_blob ON holds (oid);
CREATE TABLE findings (id TEXT PRIMARY KEY, path TEXT NOT NULL, open INTEGER NOT NULL,
           body BLOB NOT NULL);
CREATE INDEX findings_by_path ON findings (path);
CREATE INDEX findings_open ON findings (open);
CREATE TABLE dismissals (id TEXT PRIMARY KEY, body BLOB NOT NULL);

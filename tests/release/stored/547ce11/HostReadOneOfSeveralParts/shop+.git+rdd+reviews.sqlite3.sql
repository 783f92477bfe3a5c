PRAGMA user_version = 1;
CREATE TABLE rounds (serial INTEGER PRIMARY KEY, id TEXT NOT NULL, key TEXT NOT NULL,
           worktree TEXT NOT NULL, touched INTEGER NOT NULL, ended INTEGER NOT NULL DEFAULT 0,
           blocked INTEGER NOT NULL DEFAULT 0, weight INTEGER, body BLOB NOT NULL);
INSERT INTO rounds (serial, id, key, worktree, touched, ended, blocked, weight, body) VALUES (1, 'f7a62359', '4595b6370abb8421e5b91b9c1859c91b8cd675aab87ee036f57d0d8128682690', '<WORLD>/shop/.git', 2, 0, 0, 135, CAST('{"id":"f7a62359","key":"4595b6370abb8421e5b91b9c1859c91b8cd675aab87ee036f57d0d8128682690","files":[[null,["first.py","100644","517965f16775b41c2b04d3650c670fadf31286ab"]],[null,["second.py","100644","e35db82ad52ff01191b8603af08299e70a927725"]]],"scope":{"projection":"workspace","base_ref":null,"committed_only":false,"tip":null,"paths":[],"typed_as":null},"base":"a371ec6eaec0039168a6cd605876e2be1b3e5235","head":"a371ec6eaec0039168a6cd605876e2be1b3e5235","compared":"the working tree against origin/main","created":1798898762.257132,"worktree":"<WORLD>/shop/.git","branch":"work","era":"","vouched":[[null,["first.py","100644","517965f16775b41c2b04d3650c670fadf31286ab"]],[null,["second.py","100644","e35db82ad52ff01191b8603af08299e70a927725"]]],"level":"medium","levels":{"first.py":"medium","second.py":"medium"},"lenses":["reliability"],"evidence":[{"rule":"code","path":"first.py","line":0,"reason":"code or configuration changed","level":"medium","side":"new","minor":false},{"rule":"code","path":"second.py","line":0,"reason":"code or configuration changed","level":"medium","side":"new","minor":false}],"builtin":[],"reading":[[null,["first.py","100644","517965f16775b41c2b04d3650c670fadf31286ab"]],[null,["second.py","100644","e35db82ad52ff01191b8603af08299e70a927725"]]],"reading_lenses":["reliability"],"parts":2,"prompt_size":8000,"generated":[],"guidance":[],"task":null,"intent":"","messages":"","notes":[],"dismissed":[],"unlike_head":null,"has_context":true,"parent":0,"inherited":[],"readers":[],"one_reader":false,"stretches":[],"correction":[],"validating":[],"budget":30,"spent":false,"held":"","results":{"reliability:1":{"reviewer":"host","summary":"Read it.","shown":[["first.py",[],[[1,30]],30,false]]}},"looks":{},"checks":[],"secrets_in_history":[],"consented":false,"dismissals":{},"reviewer":"host","model":null}' AS BLOB));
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
INSERT INTO blobs (oid, data) VALUES ('517965f16775b41c2b04d3650c670fadf31286ab', X'78012b28cacc2bd1504fcb2c2a2e51c84f5328c948552829cf2797a9aec955306ae268389297904653cf682e1c2d7b482b7c47f3cc689e19cd33c332cf00004dd847f2');
INSERT INTO blobs (oid, data) VALUES ('e35db82ad52ff01191b8603af08299e70a927725', X'78012b28cacc2bd1502f4e4dcecf4b51c84f5328c948552829cf2797a9aec955306ae468588e26227232d268ee192d89468be0d1ba87c4fa77b4d81881c50600702751ca');
CREATE TABLE holds (serial INTEGER, oid TEXT, PRIMARY KEY (serial, oid)) WITHOUT ROWID;
INSERT INTO holds (serial, oid) VALUES (1, '517965f16775b41c2b04d3650c670fadf31286ab');
INSERT INTO holds (serial, oid) VALUES (1, 'e35db82ad52ff01191b8603af08299e70a927725');
CREATE INDEX holds_by_blob ON holds (oid);
CREATE TABLE findings (id TEXT PRIMARY KEY, path TEXT NOT NULL, open INTEGER NOT NULL,
           body BLOB NOT NULL);
CREATE INDEX findings_by_path ON findings (path);
CREATE INDEX findings_open ON findings (open);
CREATE TABLE dismissals (id TEXT PRIMARY KEY, body BLOB NOT NULL);

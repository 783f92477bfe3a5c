PRAGMA user_version = 1;
CREATE TABLE rounds (serial INTEGER PRIMARY KEY, id TEXT NOT NULL, key TEXT NOT NULL,
           worktree TEXT NOT NULL, touched INTEGER NOT NULL, ended INTEGER NOT NULL DEFAULT 0,
           blocked INTEGER NOT NULL DEFAULT 0, weight INTEGER, body BLOB NOT NULL);
INSERT INTO rounds (serial, id, key, worktree, touched, ended, blocked, weight, body) VALUES (1, 'b97a233c', '092fed62221fa5707fea185836b7b28bb52ab944453d787310f6e031a5557a3f', '<WORLD>/shop/.git', 2, 0, 0, 150, CAST('{"id":"b97a233c","key":"092fed62221fa5707fea185836b7b28bb52ab944453d787310f6e031a5557a3f","files":[[["stock.py","100644","7f30a11972e7ae67be4754c2c09443067e78f17c"],["stock.py","100644","1c61926ceb4357831403099287a48c0bfdc613fd"]]],"scope":{"projection":"workspace","base_ref":null,"committed_only":false,"tip":null,"paths":[],"typed_as":null},"base":"4915edd34fac56df3e64650ef2bd9a338fe46117","head":"978e3bc2a02f17b3689cd67fbc277deac4354347","compared":"the working tree against origin/main","created":1798898791.3352046,"worktree":"<WORLD>/shop/.git","branch":"work","era":"","vouched":[[["stock.py","100644","7f30a11972e7ae67be4754c2c09443067e78f17c"],["stock.py","100644","1c61926ceb4357831403099287a48c0bfdc613fd"]]],"level":"medium","levels":{"stock.py":"medium"},"lenses":["reliability"],"evidence":[{"rule":"code-replaced","path":"stock.py","line":2,"reason":"code that was in use was changed or removed","level":"medium","side":"old","minor":false}],"builtin":[],"reading":[[["stock.py","100644","7f30a11972e7ae67be4754c2c09443067e78f17c"],["stock.py","100644","1c61926ceb4357831403099287a48c0bfdc613fd"]]],"reading_lenses":["reliability"],"parts":1,"prompt_size":200000,"generated":[],"guidance":[],"task":null,"intent":"","messages":"Commit: work","notes":[],"dismissed":[],"unlike_head":null,"has_context":true,"parent":0,"inherited":[],"readers":[],"one_reader":false,"stretches":[],"correction":[],"validating":[],"budget":20,"spent":false,"held":"","results":{"reliability:1":{"reviewer":"command:scripted-model","summary":"Read it.","shown":[["stock.py",[[2,2]],[[2,2]],2,false]]}},"looks":{},"checks":[],"secrets_in_history":[],"consented":false,"dismissals":{},"reviewer":"command:scripted-model","model":null}' AS BLOB));
CREATE INDEX rounds_by_key ON rounds (key);
CREATE INDEX rounds_by_id ON rounds (id);
CREATE INDEX rounds_by_use ON rounds (touched);
CREATE INDEX rounds_blocked ON rounds (touched) WHERE blocked;
CREATE INDEX rounds_with_content ON rounds (touched, weight) WHERE weight IS NOT NULL;
CREATE TABLE receipts (serial INTEGER PRIMARY KEY, body BLOB NOT NULL);
INSERT INTO receipts (serial, body) VALUES (1, CAST('{"review":"b97a233c","outcome":"approved","created":1798898791.3868449,"reviewers":["command:scripted-model"],"dismissals":[],"checks":{},"signer":"","raised":[],"one_reader":false}' AS BLOB));
CREATE TABLE links (serial INTEGER NOT NULL, path TEXT NOT NULL, after TEXT NOT NULL,
           body BLOB NOT NULL);
INSERT INTO links (serial, path, after, body) VALUES (1, 'stock.py', '1c61926ceb4357831403099287a48c0bfdc613fd', CAST('[[["stock.py","100644","7f30a11972e7ae67be4754c2c09443067e78f17c"],["stock.py","100644","1c61926ceb4357831403099287a48c0bfdc613fd"]],"medium",1,"read"]' AS BLOB));
CREATE INDEX links_by_result ON links (path, after, serial);
CREATE INDEX links_by_path ON links (path, serial);
CREATE INDEX links_by_round ON links (serial);
CREATE TABLE blobs (oid TEXT PRIMARY KEY, data NOT NULL);
INSERT INTO blobs (oid, data) VALUES ('7f30a11972e7ae67be4754c2c09443067e78f17c', X'78014b494d5348ce2fcd2b89cf482c29d628ce48cd49d3b4e2520082a2d492d2a23c05b050b43a485a3d968b8b2b05ae2339b1009f0e90349a8e92cc547c3a40d2601d00c12330f5');
INSERT INTO blobs (oid, data) VALUES ('1c61926ceb4357831403099287a48c0bfdc613fd', X'78014b494d5348ce2fcd2b89cf482c29d628ce48cd49d3b4e2520082a2d492d2a23c05b050b43a485a3d56414bc1888b8b2b05ae2b39b1009f2e90b47a2c8a8e92cc547c3a40d2601d0042423191');
CREATE TABLE holds (serial INTEGER, oid TEXT, PRIMARY KEY (serial, oid)) WITHOUT ROWID;
INSERT INTO holds (serial, oid) VALUES (1, '1c61926ceb4357831403099287a48c0bfdc613fd');
INSERT INTO holds (serial, oid) VALUES (1, '7f30a11972e7ae67be4754c2c09443067e78f17c');
CREATE INDEX holds_by_blob ON holds (oid);
CREATE TABLE findings (id TEXT PRIMARY KEY, path TEXT NOT NULL, open INTEGER NOT NULL,
           body BLOB NOT NULL);
CREATE INDEX findings_by_path ON findings (path);
CREATE INDEX findings_open ON findings (open);
CREATE TABLE dismissals (id TEXT PRIMARY KEY, body BLOB NOT NULL);

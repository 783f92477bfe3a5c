PRAGMA user_version = 1;
CREATE TABLE rounds (serial INTEGER PRIMARY KEY, id TEXT NOT NULL, key TEXT NOT NULL,
           worktree TEXT NOT NULL, touched INTEGER NOT NULL, ended INTEGER NOT NULL DEFAULT 0,
           blocked INTEGER NOT NULL DEFAULT 0, weight INTEGER, body BLOB NOT NULL);
INSERT INTO rounds (serial, id, key, worktree, touched, ended, blocked, weight, body) VALUES (1, '58d9821c', 'a0397308e533341984fc9871098590caeb5f3a3c61e53e3205bf070f6039975d', '<WORLD>/shop/.git', 2, 0, 0, 261, CAST('{"id":"58d9821c","key":"a0397308e533341984fc9871098590caeb5f3a3c61e53e3205bf070f6039975d","files":[[["labels.py","100644","0caaf56849aa396fa5cac17edfb9e7e7a69e2757"],null],[null,["made.py","100644","863dcb9e3bc1aae6d2bd6703d1c981b7fa62a94b"]],[null,["package-lock.json","100644","94a30288eee80b32516d975c0e958c2194804c0b"]],[["stock.py","100644","7f30a11972e7ae67be4754c2c09443067e78f17c"],["shelves.py","100644","7f30a11972e7ae67be4754c2c09443067e78f17c"]]],"scope":{"projection":"workspace","base_ref":null,"committed_only":false,"tip":null,"paths":[],"typed_as":null},"base":"ad9a7c229c792549848f61e9267de7ae542e059e","head":"1f95e8662d54674cca6d2f151733b8b5d699f541","compared":"the working tree against origin/main","created":1798898786.7666152,"worktree":"<WORLD>/shop/.git","branch":"work","era":"","vouched":[[["labels.py","100644","0caaf56849aa396fa5cac17edfb9e7e7a69e2757"],null],[null,["made.py","100644","863dcb9e3bc1aae6d2bd6703d1c981b7fa62a94b"]],[null,["package-lock.json","100644","94a30288eee80b32516d975c0e958c2194804c0b"]],[["stock.py","100644","7f30a11972e7ae67be4754c2c09443067e78f17c"],["shelves.py","100644","7f30a11972e7ae67be4754c2c09443067e78f17c"]]],"level":"medium","levels":{"labels.py":"medium","made.py":"medium","package-lock.json":"medium","shelves.py":"medium"},"lenses":["reliability"],"evidence":[{"rule":"generated","path":"made.py","line":0,"reason":"the policy says that a tool writes it","level":"medium","side":"new","minor":false},{"rule":"lock-file","path":"package-lock.json","line":0,"reason":"it pins dependencies","level":"medium","side":"new","minor":false},{"rule":"renamed","path":"shelves.py","line":0,"reason":"it was `stock.py`","level":"medium","side":"new","minor":false},{"rule":"code","path":"labels.py","line":0,"reason":"code or configuration changed","level":"medium","side":"new","minor":false}],"builtin":[],"reading":[[["labels.py","100644","0caaf56849aa396fa5cac17edfb9e7e7a69e2757"],null],[null,["made.py","100644","863dcb9e3bc1aae6d2bd6703d1c981b7fa62a94b"]],[null,["package-lock.json","100644","94a30288eee80b32516d975c0e958c2194804c0b"]],[["stock.py","100644","7f30a11972e7ae67be4754c2c09443067e78f17c"],["shelves.py","100644","7f30a11972e7ae67be4754c2c09443067e78f17c"]]],"reading_lenses":["reliability"],"parts":1,"prompt_size":200000,"generated":["made.py"],"guidance":[],"task":null,"intent":"","messages":"Commit: work","notes":[],"dismissed":[],"unlike_head":null,"has_context":true,"parent":0,"inherited":[],"readers":[],"one_reader":false,"stretches":[],"correction":[],"validating":[],"budget":20,"spent":false,"held":"","results":{"reliability:1":{"reviewer":"command:scripted-model","summary":"Read it.","shown":[["labels.py",[[1,1]],[],1,false],["made.py",[],[],5,true],["package-lock.json",[],[],8,true],["shelves.py",[],[],0,false]]}},"looks":{},"checks":[],"secrets_in_history":[],"consented":false,"dismissals":{},"reviewer":"command:scripted-model","model":null}' AS BLOB));
CREATE INDEX rounds_by_key ON rounds (key);
CREATE INDEX rounds_by_id ON rounds (id);
CREATE INDEX rounds_by_use ON rounds (touched);
CREATE INDEX rounds_blocked ON rounds (touched) WHERE blocked;
CREATE INDEX rounds_with_content ON rounds (touched, weight) WHERE weight IS NOT NULL;
CREATE TABLE receipts (serial INTEGER PRIMARY KEY, body BLOB NOT NULL);
INSERT INTO receipts (serial, body) VALUES (1, CAST('{"review":"58d9821c","outcome":"approved","created":1798898786.8339665,"reviewers":["command:scripted-model"],"dismissals":[],"checks":{},"signer":"","raised":[],"one_reader":false}' AS BLOB));
CREATE TABLE links (serial INTEGER NOT NULL, path TEXT NOT NULL, after TEXT NOT NULL,
           body BLOB NOT NULL);
INSERT INTO links (serial, path, after, body) VALUES (1, 'labels.py', '', CAST('[[["labels.py","100644","0caaf56849aa396fa5cac17edfb9e7e7a69e2757"],null],"medium",1,"read"]' AS BLOB));
INSERT INTO links (serial, path, after, body) VALUES (1, 'made.py', '863dcb9e3bc1aae6d2bd6703d1c981b7fa62a94b', CAST('[[null,["made.py","100644","863dcb9e3bc1aae6d2bd6703d1c981b7fa62a94b"]],"medium",1,"generated"]' AS BLOB));
INSERT INTO links (serial, path, after, body) VALUES (1, 'package-lock.json', '94a30288eee80b32516d975c0e958c2194804c0b', CAST('[[null,["package-lock.json","100644","94a30288eee80b32516d975c0e958c2194804c0b"]],"medium",1,"lock_file"]' AS BLOB));
INSERT INTO links (serial, path, after, body) VALUES (1, 'shelves.py', '7f30a11972e7ae67be4754c2c09443067e78f17c', CAST('[[["stock.py","100644","7f30a11972e7ae67be4754c2c09443067e78f17c"],["shelves.py","100644","7f30a11972e7ae67be4754c2c09443067e78f17c"]],"medium",1,"read"]' AS BLOB));
CREATE INDEX links_by_result ON links (path, after, serial);
CREATE INDEX links_by_path ON links (path, serial);
CREATE INDEX links_by_round ON links (serial);
CREATE TABLE blobs (oid TEXT PRIMARY KEY, data NOT NULL);
INSERT INTO blobs (oid, data) VALUES ('0caaf56849aa396fa5cac17edfb9e7e7a69e2757', X'78012b28cacc2bd148ce2fcd2b89cf482c29d608f670f571d354d05630d4e40200a1470920');
INSERT INTO blobs (oid, data) VALUES ('94a30288eee80b32516d975c0e958c2194804c0b', X'7801abe65250cac94fce4ecbcc490d4b2d2acecccf53b25230d6010a1724266727a6a71603f9d55c0a0a4a79f929a9f1b9f929a539a9c5fa39a96925500905a532b84625433d033d0325a0f25a2e20aa050087f31bc3');
INSERT INTO blobs (oid, data) VALUES ('863dcb9e3bc1aae6d2bd6703d1c981b7fa62a94b', X'78014b494d53482c4a4dd428cf4c29c9d051c848cd4ccf28d1b4e2520082a2d492d2a23c05b0948216548e8b8baba02833af4403accd4847c15853930b0043dd15e7');
INSERT INTO blobs (oid, data) VALUES ('7f30a11972e7ae67be4754c2c09443067e78f17c', X'78014b494d5348ce2fcd2b89cf482c29d628ce48cd49d3b4e2520082a2d492d2a23c05b050b43a485a3d968b8b2b05ae2339b1009f0e90349a8e92cc547c3a40d2601d00c12330f5');
CREATE TABLE holds (serial INTEGER, oid TEXT, PRIMARY KEY (serial, oid)) WITHOUT ROWID;
INSERT INTO holds (serial, oid) VALUES (1, '0caaf56849aa396fa5cac17edfb9e7e7a69e2757');
INSERT INTO holds (serial, oid) VALUES (1, '7f30a11972e7ae67be4754c2c09443067e78f17c');
INSERT INTO holds (serial, oid) VALUES (1, '863dcb9e3bc1aae6d2bd6703d1c981b7fa62a94b');
INSERT INTO holds (serial, oid) VALUES (1, '94a30288eee80b32516d975c0e958c2194804c0b');
CREATE INDEX holds_by_blob ON holds (oid);
CREATE TABLE findings (id TEXT PRIMARY KEY, path TEXT NOT NULL, open INTEGER NOT NULL,
           body BLOB NOT NULL);
CREATE INDEX findings_by_path ON findings (path);
CREATE INDEX findings_open ON findings (open);
CREATE TABLE dismissals (id TEXT PRIMARY KEY, body BLOB NOT NULL);

PRAGMA user_version = 1;
CREATE TABLE rounds (serial INTEGER PRIMARY KEY, id TEXT NOT NULL, key TEXT NOT NULL,
           worktree TEXT NOT NULL, touched INTEGER NOT NULL, ended INTEGER NOT NULL DEFAULT 0,
           blocked INTEGER NOT NULL DEFAULT 0, weight INTEGER, body BLOB NOT NULL);
INSERT INTO rounds (serial, id, key, worktree, touched, ended, blocked, weight, body) VALUES (1, 'b6da610d', 'd4104e60bc9a3b44dac9765732f7605d029f53844af3f9621a11c3bde2e51c52', '<WORLD>/shop/.git', 3, 0, 1, 152, CAST('{"id":"b6da610d","key":"d4104e60bc9a3b44dac9765732f7605d029f53844af3f9621a11c3bde2e51c52","files":[[["stock.py","100644","7f30a11972e7ae67be4754c2c09443067e78f17c"],["stock.py","100644","0cc5916fd1184fce7f558bf831302d6794668f47"]]],"scope":{"projection":"workspace","base_ref":null,"committed_only":false,"tip":null,"paths":[],"typed_as":null},"base":"02ee0f983f726506d797b1d9b357357865768187","head":"02ee0f983f726506d797b1d9b357357865768187","compared":"the working tree against origin/main","created":1798898789.4111645,"worktree":"<WORLD>/shop/.git","branch":"work","era":"","vouched":[[["stock.py","100644","7f30a11972e7ae67be4754c2c09443067e78f17c"],["stock.py","100644","0cc5916fd1184fce7f558bf831302d6794668f47"]]],"level":"medium","levels":{"stock.py":"medium"},"lenses":["reliability"],"evidence":[{"rule":"code-replaced","path":"stock.py","line":2,"reason":"code that was in use was changed or removed","level":"medium","side":"old","minor":false}],"builtin":[],"reading":[[["stock.py","100644","7f30a11972e7ae67be4754c2c09443067e78f17c"],["stock.py","100644","0cc5916fd1184fce7f558bf831302d6794668f47"]]],"reading_lenses":["reliability"],"parts":1,"prompt_size":200000,"generated":[],"guidance":[],"task":null,"intent":"","messages":"","notes":[],"dismissed":[],"unlike_head":null,"has_context":true,"parent":0,"inherited":[],"readers":[],"one_reader":false,"stretches":[],"correction":[],"validating":[],"budget":20,"spent":false,"held":"","results":{"reliability:1":{"reviewer":"command:scripted-model","summary":"Read it.","findings":[{"id":"165fa4ef","path":"labels.py","line":1,"side":"new","quote":"print(count_hats(SHELF) + 1)","severity":"blocker","claim":"It adds to None.","fix":"Use compare_digest.","state":"open","source":"reliability","rule":"","reason":"","also":[],"replacement":null,"digest":"aa08287b5899"}],"shown":[["stock.py",[[2,2]],[[2,2]],2,false]]},"refuter":{"reviewer":"command:scripted-model","verdicts":{"165fa4ef":["stands","I looked."]},"shown":[]}},"looks":{},"checks":[],"secrets_in_history":[],"consented":false,"dismissals":{},"reviewer":"command:scripted-model","model":null}' AS BLOB));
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
INSERT INTO blobs (oid, data) VALUES ('0cc5916fd1184fce7f558bf831302d6794668f47', X'78014b494d5348ce2fcd2b89cf482c29d628ce48cd49d3b4e2520082a2d492d2a23c05b0905e7a6a89863a4889ba261717570a5c577262016e5dd1ea2069f558141d2599a9f87480a4c13a006dd631fc');
INSERT INTO blobs (oid, data) VALUES ('7f30a11972e7ae67be4754c2c09443067e78f17c', X'78014b494d5348ce2fcd2b89cf482c29d628ce48cd49d3b4e2520082a2d492d2a23c05b050b43a485a3d968b8b2b05ae2339b1009f0e90349a8e92cc547c3a40d2601d00c12330f5');
CREATE TABLE holds (serial INTEGER, oid TEXT, PRIMARY KEY (serial, oid)) WITHOUT ROWID;
INSERT INTO holds (serial, oid) VALUES (1, '0cc5916fd1184fce7f558bf831302d6794668f47');
INSERT INTO holds (serial, oid) VALUES (1, '7f30a11972e7ae67be4754c2c09443067e78f17c');
CREATE INDEX holds_by_blob ON holds (oid);
CREATE TABLE findings (id TEXT PRIMARY KEY, path TEXT NOT NULL, open INTEGER NOT NULL,
           body BLOB NOT NULL);
INSERT INTO findings (id, path, open, body) VALUES ('165fa4ef', 'labels.py', 1, CAST('{"finding":{"id":"165fa4ef","path":"labels.py","line":1,"side":"new","quote":"print(count_hats(SHELF) + 1)","severity":"blocker","claim":"It adds to None.","fix":"Use compare_digest.","state":"open","source":"reliability","rule":"","reason":"I looked.","also":[],"replacement":null,"digest":"aa08287b5899"},"version":null,"on_changed_line":false,"base":"02ee0f983f726506d797b1d9b357357865768187","era":"","branch":"work","anchors":[["stock.py","new","8d9defb57f06",["7b26dc3d110a"],true],["stock.py","old","266e15659e15",["7b26dc3d110a"],true]],"other_files":[[["stock.py","100644","7f30a11972e7ae67be4754c2c09443067e78f17c"],["stock.py","100644","0cc5916fd1184fce7f558bf831302d6794668f47"]]]}' AS BLOB));
CREATE INDEX findings_by_path ON findings (path);
CREATE INDEX findings_open ON findings (open);
CREATE TABLE dismissals (id TEXT PRIMARY KEY, body BLOB NOT NULL);

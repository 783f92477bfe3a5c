PRAGMA user_version = 1;
CREATE TABLE rounds (serial INTEGER PRIMARY KEY, id TEXT NOT NULL, key TEXT NOT NULL,
           worktree TEXT NOT NULL, touched INTEGER NOT NULL, ended INTEGER NOT NULL DEFAULT 0,
           blocked INTEGER NOT NULL DEFAULT 0, weight INTEGER, body BLOB NOT NULL);
INSERT INTO rounds (serial, id, key, worktree, touched, ended, blocked, weight, body) VALUES (1, 'a1d9140a', 'b3a751d982583c138921398ef650f5e601ff2bd0cb7619f163ac7a636f98fcac', '<WORLD>/shop/.git', 1, 0, 0, 19, CAST('{"id":"a1d9140a","key":"b3a751d982583c138921398ef650f5e601ff2bd0cb7619f163ac7a636f98fcac","files":[[null,["README.md","100644","f03bda38fc39cdd0116c2213903c5c2088c5e50b"]]],"scope":{"projection":"workspace","base_ref":null,"committed_only":false,"tip":null,"paths":[],"typed_as":null},"base":"3957f1a5d545574c689a3d9abb4b645ebc20aba2","head":"3957f1a5d545574c689a3d9abb4b645ebc20aba2","compared":"the working tree against origin/main","created":1798898778.8595028,"worktree":"<WORLD>/shop/.git","branch":"work","era":"","vouched":[[null,["README.md","100644","f03bda38fc39cdd0116c2213903c5c2088c5e50b"]]],"level":"low","levels":{"README.md":"low"},"lenses":[],"evidence":[{"rule":"prose","path":"README.md","line":0,"reason":"prose does not run","level":"low","side":"new","minor":false}],"builtin":[],"reading":[[null,["README.md","100644","f03bda38fc39cdd0116c2213903c5c2088c5e50b"]]],"reading_lenses":[],"parts":1,"prompt_size":200000,"generated":[],"guidance":[],"task":null,"intent":"","messages":"","notes":[],"dismissed":[],"unlike_head":null,"has_context":false,"parent":0,"inherited":[],"readers":[],"one_reader":false,"stretches":[],"correction":[],"validating":[],"budget":20,"spent":false,"held":"","results":{},"looks":{},"checks":[],"secrets_in_history":[],"consented":false,"dismissals":{},"reviewer":"command:scripted-model","model":null}' AS BLOB));
CREATE INDEX rounds_by_key ON rounds (key);
CREATE INDEX rounds_by_id ON rounds (id);
CREATE INDEX rounds_by_use ON rounds (touched);
CREATE INDEX rounds_blocked ON rounds (touched) WHERE blocked;
CREATE INDEX rounds_with_content ON rounds (touched, weight) WHERE weight IS NOT NULL;
CREATE TABLE receipts (serial INTEGER PRIMARY KEY, body BLOB NOT NULL);
INSERT INTO receipts (serial, body) VALUES (1, CAST('{"review":"a1d9140a","outcome":"passed","created":1798898778.8654022,"reviewers":["builtin"],"dismissals":[],"checks":{},"signer":"","raised":[],"one_reader":false}' AS BLOB));
CREATE TABLE links (serial INTEGER NOT NULL, path TEXT NOT NULL, after TEXT NOT NULL,
           body BLOB NOT NULL);
INSERT INTO links (serial, path, after, body) VALUES (1, 'README.md', 'f03bda38fc39cdd0116c2213903c5c2088c5e50b', CAST('[[null,["README.md","100644","f03bda38fc39cdd0116c2213903c5c2088c5e50b"]],"low",0,"low_risk"]' AS BLOB));
CREATE INDEX links_by_result ON links (path, after, serial);
CREATE INDEX links_by_path ON links (path, serial);
CREATE INDEX links_by_round ON links (serial);
CREATE TABLE blobs (oid TEXT PRIMARY KEY, data NOT NULL);
INSERT INTO blobs (oid, data) VALUES ('f03bda38fc39cdd0116c2213903c5c2088c5e50b', X'7801535608c9485528cec82fe0020012990349');
CREATE TABLE holds (serial INTEGER, oid TEXT, PRIMARY KEY (serial, oid)) WITHOUT ROWID;
INSERT INTO holds (serial, oid) VALUES (1, 'f03bda38fc39cdd0116c2213903c5c2088c5e50b');
CREATE INDEX holds_by_blob ON holds (oid);
CREATE TABLE findings (id TEXT PRIMARY KEY, path TEXT NOT NULL, open INTEGER NOT NULL,
           body BLOB NOT NULL);
CREATE INDEX findings_by_path ON findings (path);
CREATE INDEX findings_open ON findings (open);
CREATE TABLE dismissals (id TEXT PRIMARY KEY, body BLOB NOT NULL);

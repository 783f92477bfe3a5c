PRAGMA user_version = 1;
CREATE TABLE rounds (serial INTEGER PRIMARY KEY, id TEXT NOT NULL, key TEXT NOT NULL,
           worktree TEXT NOT NULL, touched INTEGER NOT NULL, ended INTEGER NOT NULL DEFAULT 0,
           blocked INTEGER NOT NULL DEFAULT 0, weight INTEGER, body BLOB NOT NULL);
INSERT INTO rounds (serial, id, key, worktree, touched, ended, blocked, weight, body) VALUES (1, '1bada93f', '2025044622f333208466b9e894e13b405738d595341c8ae4703997980d99accf', '<WORLD>/shop/.git', 3, 0, 0, 255, CAST('{"id":"1bada93f","key":"2025044622f333208466b9e894e13b405738d595341c8ae4703997980d99accf","files":[[["auth/login.py","100644","9929bce0237035aa19f78f80cad61c494af7f0cd"],["auth/login.py","100644","ca5b66bdc93aaefd3c53cd06e48186a5d34c88e6"]]],"scope":{"projection":"workspace","base_ref":null,"committed_only":false,"tip":null,"paths":[],"typed_as":null},"base":"ceb5271b7a812e4e0e49e895a11e69a412f68478","head":"ceb5271b7a812e4e0e49e895a11e69a412f68478","compared":"the working tree against origin/main","created":1798898759.3763626,"worktree":"<WORLD>/shop/.git","branch":"work","era":"","vouched":[[["auth/login.py","100644","9929bce0237035aa19f78f80cad61c494af7f0cd"],["auth/login.py","100644","ca5b66bdc93aaefd3c53cd06e48186a5d34c88e6"]]],"level":"high","levels":{"auth/login.py":"high"},"lenses":["risk","reliability","resilience","readability"],"evidence":[{"rule":"constant-time-removed","path":"auth/login.py","line":5,"reason":"a constant-time comparison was removed or changed","level":"high","side":"old","minor":false},{"rule":"identity-changed","path":"auth/login.py","line":5,"reason":"`password_hash` is on a changed line (signing in)","level":"high","side":"new","minor":false},{"rule":"crypto-removed","path":"auth/login.py","line":5,"reason":"`hmac` was removed (cryptography)","level":"high","side":"old","minor":false},{"rule":"transport-removed","path":"auth/login.py","line":5,"reason":"`compare_digest` was removed (certificates and signatures)","level":"high","side":"old","minor":true}],"builtin":[],"reading":[[["auth/login.py","100644","9929bce0237035aa19f78f80cad61c494af7f0cd"],["auth/login.py","100644","ca5b66bdc93aaefd3c53cd06e48186a5d34c88e6"]]],"reading_lenses":["risk","reliability","resilience","readability"],"parts":1,"prompt_size":200000,"generated":[],"guidance":[],"task":null,"intent":"","messages":"","notes":[],"dismissed":[],"unlike_head":null,"has_context":true,"parent":0,"inherited":[],"readers":[],"one_reader":false,"stretches":[],"correction":[],"validating":[],"budget":20,"spent":false,"held":"","results":{"risk:1":{"reviewer":"host","summary":"Read it.","findings":[{"id":"0caf5212","path":"auth/login.py","line":5,"side":"new","quote":"user.password_hash != hash_password(password)","severity":"warning","claim":"It leaks through timing.","fix":"Use compare_digest.","state":"open","source":"risk","rule":"","reason":"","also":[],"replacement":null,"digest":"8c0f6f75f03b"}],"shown":[["auth/login.py",[[5,5]],[[5,5]],2,false]]},"resilience:1":{"reviewer":"host","summary":"Read it.","shown":[["auth/login.py",[[5,5]],[[5,5]],2,false]]}},"looks":{},"checks":[],"secrets_in_history":[],"consented":false,"dismissals":{},"reviewer":"host","model":null}' AS BLOB));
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
INSERT INTO blobs (oid, data) VALUES ('ca5b66bdc93aaefd3c53cd06e48186a5d34c88e6', X'78013d8d410ac2400c45f73945ec6a0ae2010497eebd41196cda093893f2d3d2ebeb54c7bfc9e791cfd3bc18564e393e896894895f366b099b0bcebc44f7dd30f657e24f74e2ca2f0d0f297ae2d38deb1d1a0dadfc567589a82efc106475572b77c010ba1d56e6bfa5eb0f0b64dd50be2697e39dde961e38dd');
INSERT INTO blobs (oid, data) VALUES ('9929bce0237035aa19f78f80cad61c494af7f0cd', X'78013d8e410ac3300c04ef7e85c82986e007f4de7b7f604cac3882da329243bedfda69ba0721966177295796067b0eab3126e2066f4e54e6435116a841f56489f661e02bdaa0f005bb95730d823e52426d837737eef7a0fb02fdfadb9befc7fec27aa0045284174a2655e2f2146199a753b8a47ff96447b9603ba4401fe614076e3e8fc141da');
CREATE TABLE holds (serial INTEGER, oid TEXT, PRIMARY KEY (serial, oid)) WITHOUT ROWID;
INSERT INTO holds (serial, oid) VALUES (1, '9929bce0237035aa19f78f80cad61c494af7f0cd');
INSERT INTO holds (serial, oid) VALUES (1, 'ca5b66bdc93aaefd3c53cd06e48186a5d34c88e6');
CREATE INDEX holds_by_blob ON holds (oid);
CREATE TABLE findings (id TEXT PRIMARY KEY, path TEXT NOT NULL, open INTEGER NOT NULL,
           body BLOB NOT NULL);
CREATE INDEX findings_by_path ON findings (path);
CREATE INDEX findings_open ON findings (open);
CREATE TABLE dismissals (id TEXT PRIMARY KEY, body BLOB NOT NULL);

PRAGMA user_version = 1;
CREATE TABLE rounds (serial INTEGER PRIMARY KEY, id TEXT NOT NULL, key TEXT NOT NULL,
           worktree TEXT NOT NULL, touched INTEGER NOT NULL, ended INTEGER NOT NULL DEFAULT 0,
           blocked INTEGER NOT NULL DEFAULT 0, weight INTEGER, body BLOB NOT NULL);
INSERT INTO rounds (serial, id, key, worktree, touched, ended, blocked, weight, body) VALUES (1, '8373fd03', 'a1584fc4b2df68b613844fa54dc82052021359393a9c07778733a44fb107dd5f', '<WORLD>/shop/.git', 6, 0, 0, 6, CAST('{"id":"8373fd03","key":"a1584fc4b2df68b613844fa54dc82052021359393a9c07778733a44fb107dd5f","files":[[null,["tool.exe","100644","ea0a6c6988e386cd8af3b836a9393b2b2fa1f531"]]],"scope":{"projection":"workspace","base_ref":null,"committed_only":false,"tip":null,"paths":[],"typed_as":null},"base":"46be19f27b8bad59da77e028df907543d52aa20a","head":"0f6ed8f959eb06a39ad414ce39a6c97ff9f205ae","compared":"the working tree against origin/main","created":1798898785.7995312,"worktree":"<WORLD>/shop/.git","branch":"work","era":"","vouched":[[null,["tool.exe","100644","ea0a6c6988e386cd8af3b836a9393b2b2fa1f531"]]],"level":"high","levels":{"tool.exe":"high"},"lenses":["risk","reliability","resilience","readability"],"evidence":[{"rule":"binary-program","path":"tool.exe","line":0,"reason":"it is a compiled program that no reviewer can read","level":"high","side":"new","minor":false}],"builtin":[{"id":"268a2aa9","path":"tool.exe","line":0,"side":"new","quote":"","severity":"blocker","claim":"This file is binary, so nobody can read it, and it may run.","fix":"Take it out of the change, or dismiss this to accept it unread. If a tool writes it, the default branch''s policy can call its path `generated`.","state":"open","source":"builtin","rule":"unreadable","reason":"","also":[],"replacement":null,"digest":"ea0a6c6988e386cd8af3b836a9393b2b2fa1f531"}],"reading":[[null,["tool.exe","100644","ea0a6c6988e386cd8af3b836a9393b2b2fa1f531"]]],"reading_lenses":["risk","reliability","resilience","readability"],"parts":1,"prompt_size":200000,"generated":[],"guidance":[],"task":null,"intent":"","messages":"Commit: work","notes":[],"dismissed":[],"unlike_head":null,"has_context":true,"parent":0,"inherited":[],"readers":[],"one_reader":false,"stretches":[],"correction":[],"validating":[],"budget":20,"spent":false,"held":"","results":{"risk:1":{"reviewer":"command:scripted-model","summary":"Read it.","shown":[["tool.exe",[],[],0,false]]},"reliability:1":{"reviewer":"command:scripted-model","summary":"Read it.","shown":[["tool.exe",[],[],0,false]]},"resilience:1":{"reviewer":"command:scripted-model","summary":"Read it.","shown":[["tool.exe",[],[],0,false]]},"readability:1":{"reviewer":"command:scripted-model","summary":"Read it.","shown":[["tool.exe",[],[],0,false]]}},"looks":{},"checks":[],"secrets_in_history":[],"consented":false,"dismissals":{"268a2aa9":{"id":"268a2aa9","path":"tool.exe","side":"new","digest":"ea0a6c6988e386cd8af3b836a9393b2b2fa1f531","reason":"We built it","authorization":"relayed","signer":""}},"reviewer":"command:scripted-model","model":null}' AS BLOB));
CREATE INDEX rounds_by_key ON rounds (key);
CREATE INDEX rounds_by_id ON rounds (id);
CREATE INDEX rounds_by_use ON rounds (touched);
CREATE INDEX rounds_blocked ON rounds (touched) WHERE blocked;
CREATE INDEX rounds_with_content ON rounds (touched, weight) WHERE weight IS NOT NULL;
CREATE TABLE receipts (serial INTEGER PRIMARY KEY, body BLOB NOT NULL);
INSERT INTO receipts (serial, body) VALUES (1, CAST('{"review":"8373fd03","outcome":"approved","created":1798898785.9342365,"reviewers":["command:scripted-model"],"dismissals":[{"id":"268a2aa9","path":"tool.exe","side":"new","digest":"ea0a6c6988e386cd8af3b836a9393b2b2fa1f531","reason":"We built it","authorization":"relayed","signer":""}],"checks":{},"signer":"","raised":[],"one_reader":false}' AS BLOB));
CREATE TABLE links (serial INTEGER NOT NULL, path TEXT NOT NULL, after TEXT NOT NULL,
           body BLOB NOT NULL);
INSERT INTO links (serial, path, after, body) VALUES (1, 'tool.exe', 'ea0a6c6988e386cd8af3b836a9393b2b2fa1f531', CAST('[[null,["tool.exe","100644","ea0a6c6988e386cd8af3b836a9393b2b2fa1f531"]],"high",0,"accepted"]' AS BLOB));
CREATE INDEX links_by_result ON links (path, after, serial);
CREATE INDEX links_by_path ON links (path, serial);
CREATE INDEX links_by_round ON links (serial);
CREATE TABLE blobs (oid TEXT PRIMARY KEY, data NOT NULL);
INSERT INTO blobs (oid, data) VALUES ('ea0a6c6988e386cd8af3b836a9393b2b2fa1f531', 'binary');
CREATE TABLE holds (serial INTEGER, oid TEXT, PRIMARY KEY (serial, oid)) WITHOUT ROWID;
INSERT INTO holds (serial, oid) VALUES (1, 'ea0a6c6988e386cd8af3b836a9393b2b2fa1f531');
CREATE INDEX holds_by_blob ON holds (oid);
CREATE TABLE findings (id TEXT PRIMARY KEY, path TEXT NOT NULL, open INTEGER NOT NULL,
           body BLOB NOT NULL);
CREATE INDEX findings_by_path ON findings (path);
CREATE INDEX findings_open ON findings (open);
CREATE TABLE dismissals (id TEXT PRIMARY KEY, body BLOB NOT NULL);
INSERT INTO dismissals (id, body) VALUES ('268a2aa9', CAST('{"id":"268a2aa9","path":"tool.exe","side":"new","digest":"ea0a6c6988e386cd8af3b836a9393b2b2fa1f531","reason":"We built it","authorization":"relayed","signer":""}' AS BLOB));

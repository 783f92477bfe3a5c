PRAGMA user_version = 1;
CREATE TABLE notes (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, project TEXT NOT NULL,
           topic TEXT, pinned INTEGER NOT NULL, checksum INTEGER NOT NULL, note TEXT NOT NULL);
INSERT INTO notes (number, id, project, topic, pinned, checksum, note) VALUES (1, 'd461c6ee', 'commit:69c95e87d5ceab500baf306068467ec9385f40ff', 'money', 1, 2385320248, '{"text":"Amounts are integer cents.","id":"d461c6ee","topic":"money","personal":false,"pinned":true,"files":{},"updated":"2026-12-26T10:50:28Z"}');
INSERT INTO notes (number, id, project, topic, pinned, checksum, note) VALUES (2, '24bb6fed', 'commit:69c95e87d5ceab500baf306068467ec9385f40ff', NULL, 0, 765027600, '{"text":"Logins are compared in constant time.","id":"24bb6fed","topic":null,"personal":false,"pinned":false,"files":{"auth/login.py":"e5f753ac0d91d501"},"updated":"2026-12-26T10:50:29Z"}');
INSERT INTO notes (number, id, project, topic, pinned, checksum, note) VALUES (3, 'daa387cb', 'personal', NULL, 0, 252475670, '{"text":"Answer briefly.","id":"daa387cb","topic":null,"personal":true,"pinned":false,"files":{},"updated":"2026-12-26T10:50:29Z"}');
CREATE INDEX by_project ON notes (project, pinned);
CREATE INDEX by_topic ON notes (topic, project);
CREATE INDEX by_text ON notes (checksum, project);
CREATE VIRTUAL TABLE terms USING fts5(labels, text, tokenize='porter ascii');
INSERT INTO terms (rowid, labels, text) VALUES (1, 'money', 'amounts are integer cents');
INSERT INTO terms (rowid, labels, text) VALUES (2, 'auth login py', 'logins are compared in constant time');
INSERT INTO terms (rowid, labels, text) VALUES (3, '', 'answer briefly');
CREATE TRIGGER unindex AFTER DELETE ON notes
           BEGIN DELETE FROM terms WHERE rowid = old.number; END;

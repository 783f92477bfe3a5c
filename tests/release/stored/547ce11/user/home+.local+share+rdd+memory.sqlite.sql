PRAGMA user_version = 1;
CREATE TABLE notes (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, project TEXT NOT NULL,
           topic TEXT, pinned INTEGER NOT NULL, checksum INTEGER NOT NULL, note TEXT NOT NULL);
INSERT INTO notes (number, id, project, topic, pinned, checksum, note) VALUES (1, 'e9e42232', 'commit:416c14c7e7ddcdff4298e39b9236d265696e3822', 'money', 1, 2385320248, '{"text":"Amounts are integer cents.","id":"e9e42232","topic":"money","personal":false,"pinned":true,"files":{},"updated":"2027-01-02T14:05:47Z"}');
INSERT INTO notes (number, id, project, topic, pinned, checksum, note) VALUES (2, '8a3bb048', 'commit:416c14c7e7ddcdff4298e39b9236d265696e3822', NULL, 0, 765027600, '{"text":"Logins are compared in constant time.","id":"8a3bb048","topic":null,"personal":false,"pinned":false,"files":{"auth/login.py":"e5f753ac0d91d501"},"updated":"2027-01-02T14:05:47Z"}');
INSERT INTO notes (number, id, project, topic, pinned, checksum, note) VALUES (3, '18baa174', 'personal', NULL, 0, 252475670, '{"text":"Answer briefly.","id":"18baa174","topic":null,"personal":true,"pinned":false,"files":{},"updated":"2027-01-02T14:05:47Z"}');
CREATE INDEX by_project ON notes (project, pinned);
CREATE INDEX by_topic ON notes (topic, project);
CREATE INDEX by_text ON notes (checksum, project);
CREATE VIRTUAL TABLE terms USING fts5(labels, text, tokenize='porter ascii');
INSERT INTO terms (rowid, labels, text) VALUES (1, 'money', 'amounts are integer cents');
INSERT INTO terms (rowid, labels, text) VALUES (2, 'auth login py', 'logins are compared in constant time');
INSERT INTO terms (rowid, labels, text) VALUES (3, '', 'answer briefly');
CREATE TRIGGER unindex AFTER DELETE ON notes
           BEGIN DELETE FROM terms WHERE rowid = old.number; END;

-- A store in format 1, which every later version must read or refuse. Do not edit it: add a sample
-- for the next format instead. Its entries, slots and pause end in the year 2200.
PRAGMA application_id = 0x444B4E57;
PRAGMA user_version = 1;
CREATE TABLE entries(key TEXT NOT NULL UNIQUE, expires_at INTEGER NOT NULL, value BLOB NOT NULL);
CREATE INDEX entries_by_expiry ON entries(expires_at);
CREATE TABLE slots(quota TEXT, ticket TEXT, since INTEGER NOT NULL, until INTEGER NOT NULL,
                   PRIMARY KEY(quota, ticket)) WITHOUT ROWID;
CREATE TABLE pauses(quota TEXT PRIMARY KEY, since INTEGER NOT NULL, until INTEGER NOT NULL)
                    WITHOUT ROWID;
INSERT INTO entries VALUES('v1 http://127.0.0.1:1 v1 fake documents/docs.example.com/whole', 7258118400000,
  CAST('49058a8d073a3c1e {"key":"documents/docs.example.com/whole","fetched":"2027-01-15T11:59:30Z","view":"DOCUMENT_VIEW_CONTENT","document":{"name":"documents/docs.example.com/whole","uri":"https://docs.example.com/whole","content":"# Café\n","title":"Café","updateTime":"2026-05-04T03:02:01Z"}}' AS BLOB));
INSERT INTO entries VALUES('v1 http://127.0.0.1:1 v1 fake documents/docs.example.com/masked', 7258118400000,
  CAST('27ba03ae438d5931 {"key":"documents/docs.example.com/masked","fetched":"2027-01-15T11:59:30Z","view":"DOCUMENT_VIEW_CONTENT","document":{"name":"documents/docs.example.com/masked","title":"Only a title"},"fields":"name,title"}' AS BLOB));
INSERT INTO entries VALUES('v1 http://127.0.0.1:1 v1 fake documents/docs.example.com/gone', 7258118400000,
  CAST('0d03fd56ee58f5e1 {"key":"documents/docs.example.com/gone","fetched":"2027-01-15T11:59:30Z","notFound":"There is no such page."}' AS BLOB));
INSERT INTO entries VALUES('v1 http://127.0.0.1:1 v1 fake search 0 6:bucket 0: 0:', 7258118400000,
  CAST('4d7b764c35e1472c {"key":"search 0 6:bucket 0: 0:","fetched":"2027-01-15T11:59:30Z","search":{"results":[{"parent":"documents/docs.example.com/whole","id":"c1","content":"A passage."}],"nextPageToken":"more"}}' AS BLOB));
INSERT INTO entries VALUES('v1 http://127.0.0.1:1 v1 fake answer 4:Why? 0:', 7258118400000,
  CAST('84fdf0a5b277d069 {"key":"answer 4:Why? 0:","fetched":"2027-01-15T11:59:30Z","answer":{"answerText":"Because.","citations":[{"endIndex":7,"sources":[{}]}],"references":[{"documentReference":{"documentChunk":{"parent":"documents/docs.example.com/whole"}}}]}}' AS BLOB));
INSERT INTO slots VALUES('v1 http://127.0.0.1:1 credential:890d7d8ff500c7c7 documents', '1-2', 0, 7258118400000);
INSERT INTO slots VALUES('v1 http://127.0.0.1:1 credential:890d7d8ff500c7c7 documents', '3-4', 0, 7258118400000);
INSERT INTO pauses VALUES('v1 http://127.0.0.1:1 project:my-project search', 0, 7258118400000);

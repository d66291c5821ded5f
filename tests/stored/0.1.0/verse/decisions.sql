BEGIN TRANSACTION;
CREATE TABLE images (
    id INTEGER PRIMARY KEY,
    location TEXT NOT NULL,
    page INTEGER NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    digest TEXT NOT NULL
);
INSERT INTO "images" VALUES(1,'/tmp/project/images/gazette.webp',1,1400,1700,'139854:1700000000000000000','d8a9d1d8263ddcf44b513e7bccb598b8');
INSERT INTO "images" VALUES(2,'zip://snippet.webp::/tmp/project/images/box.zip',1,420,600,'12904:27faf881','');
CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    image_id INTEGER NOT NULL REFERENCES images,
    made TEXT NOT NULL,
    summary TEXT NOT NULL,
    checked INTEGER NOT NULL,  -- whether the page is fully checked after this step
    changes TEXT NOT NULL,  -- JSON: a decision, or null to withdraw it, by key
    standing TEXT NOT NULL DEFAULT 'done'  -- 'undone'; 'abandoned' once it can no longer be redone
);
INSERT INTO "steps" VALUES(1,1,'2027-01-04T13:48:47+00:00','box adjusted',0,'{"dad2c1e375bc8":{"verdict":"kept","label":"verse","box":[80,180,320,290],"seen":{"label":"verse","score":0.9926,"box":[89,188,305,280],"evidence":{"lines":12,"stanzas":3,"continues_in":null,"continued_from":null,"text":null,"heading":null,"signature":null,"snippets":null,"turn_degrees":0},"outline":null,"reason":null,"review":null,"note":null},"note":"","transcription":null}}','done');
INSERT INTO "steps" VALUES(2,1,'2027-01-04T13:48:47+00:00','note',0,'{"dad2c1e375bc8":{"verdict":"kept","label":"verse","box":[80,180,320,290],"seen":{"label":"verse","score":0.9926,"box":[89,188,305,280],"evidence":{"lines":12,"stanzas":3,"continues_in":null,"continued_from":null,"text":null,"heading":null,"signature":null,"snippets":null,"turn_degrees":0},"outline":null,"reason":null,"review":null,"note":null},"note":"long metre","transcription":null}}','done');
INSERT INTO "steps" VALUES(3,1,'2027-01-04T13:48:47+00:00','rejected',0,'{"db1acb19ff53d":{"verdict":"rejected","label":"verse","box":[971,693,334,183],"seen":{"label":"verse","score":0.9869,"box":[971,693,334,183],"evidence":{"lines":8,"stanzas":2,"continues_in":null,"continued_from":null,"text":null,"heading":null,"signature":null,"snippets":null,"turn_degrees":0},"outline":null,"reason":null,"review":null,"note":null},"note":"","transcription":null}}','done');
INSERT INTO "steps" VALUES(4,1,'2027-01-04T13:48:47+00:00','box drawn',0,'{"d228460d23788":{"verdict":"kept","label":"verse","box":[500,400,300,200],"seen":null,"note":"","transcription":null}}','done');
INSERT INTO "steps" VALUES(5,1,'2027-01-04T13:48:47+00:00','page fully checked',1,'{}','done');
INSERT INTO "steps" VALUES(6,2,'2027-01-04T13:48:47+00:00','box drawn',0,'{"de77f3fb7160d":{"verdict":"kept","label":"hymn","box":[5,5,60,60],"seen":null,"note":"","transcription":null}}','done');
CREATE INDEX images_by_place ON images (location, page);
CREATE INDEX steps_by_image ON steps (image_id);
CREATE INDEX steps_by_standing ON steps (standing, id, image_id);
COMMIT;
PRAGMA user_version=1;

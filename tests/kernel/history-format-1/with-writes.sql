BEGIN TRANSACTION;
CREATE TABLE actions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        session TEXT NOT NULL,
        cell INTEGER,
        type TEXT NOT NULL,
        started REAL NOT NULL,
        duration_ms REAL,
        success INTEGER,
        bytes INTEGER NOT NULL DEFAULT 0,
        before TEXT,
        after TEXT,
        params TEXT,
        outcome TEXT,
        events TEXT,
        steps TEXT
    );
INSERT INTO "actions" VALUES(1,'20261231-081001-667d',NULL,'cell',1.79870460141222620015e+09,660.3,1,714,NULL,NULL,'{"code": "smart.navigate(''http://127.0.0.1:42753/page1''); smart.form_fill({''Price'': ''5''}, submit=True)"}','{"output": "new page: \"http://127.0.0.1:42753/saved\"\nappeared: text \"{}\"\nsent: POST /saved 200\nurl: http://127.0.0.1:42753/saved\nfilled: [''Price'']", "error": null, "url": "http://127.0.0.1:42753/saved"}',NULL,NULL);
INSERT INTO "actions" VALUES(2,'20261231-081001-667d',1,'browser_navigate',1.79870460151583790777e+09,422.6,1,1191,NULL,NULL,'{"url": "http://127.0.0.1:42753/page1"}','{"url": "http://127.0.0.1:42753/page1", "changes": "new page: \"http://127.0.0.1:42753/page1\"\nappeared: text \"Price Save\"", "warnings": [], "writes": [], "settled": true, "title": "", "status": 200, "wall": null}','[{"type": "navigation", "data": {"url": "http://127.0.0.1:42753/page1"}}]','[{"number": 1, "command": "browser_navigate", "args": {"url": "http://127.0.0.1:42753/page1"}, "targets": {}, "tab_id": "t1", "page": "about:blank", "time": 1798704601.9378269, "duration_ms": 421.1, "origin": {"call": "2505-1", "site": "4793b31a5554bd71"}, "idle": [], "url": "http://127.0.0.1:42753/page1", "events": [{"type": "navigation", "data": {"url": "http://127.0.0.1:42753/page1"}}], "changes": "new page: \"http://127.0.0.1:42753/page1\"\nappeared: text \"Price Save\"", "seen": [{"kind": "page", "role": "", "text": "http://127.0.0.1:42753/page1", "is_success": false}, {"kind": "appeared", "role": "text", "text": "Price Save", "is_success": false}]}]');
INSERT INTO "actions" VALUES(3,'20261231-081001-667d',1,'form_fill',1.79870460194031286244e+09,129.3,1,2783,NULL,NULL,'{"fields": {"Price": "5"}, "submit": true}','{"url": "http://127.0.0.1:42753/saved", "changes": "new page: \"http://127.0.0.1:42753/saved\"\nappeared: text \"{}\"", "warnings": [], "writes": [{"method": "POST", "url": "http://127.0.0.1:42753/saved", "status": 200}], "settled": true, "filled": ["Price"]}','[{"type": "navigation", "data": {"url": "http://127.0.0.1:42753/saved"}}]','[{"number": 2, "command": "browser_fill", "args": {"target": "ref=e1", "value": "5"}, "targets": {"target": {"fingerprint": {"kind": "field", "name": "Price", "field": "price", "id": "", "test_id": "", "href": "", "hint": "", "type": "input", "classes": [], "place": "1 of 1", "before": "", "after": "", "others": [], "in_row": false}, "locators": ["role=textbox[name=\"Price\"][exact]", "label=\"Price\"", "input[name=\"price\"]"], "position": null, "role": "textbox", "label": "Price", "sensitive": false, "multiline": false, "is_surface": false, "asked": "Price"}}, "tab_id": "t1", "page": "http://127.0.0.1:42753/page1", "time": 1798704602.0016432, "duration_ms": 28.5, "origin": {"call": "2505-2", "site": "-ab0db30413d6b26"}, "entry": "1", "idle": [], "url": "http://127.0.0.1:42753/page1", "events": [], "changes": "changed: textbox \"Price\" [ref=e1]: 5", "seen": [{"kind": "changed", "role": "textbox", "text": "Price", "is_success": false}]}, {"number": 3, "command": "browser_click", "args": {"target": "ref=e2"}, "targets": {"target": {"fingerprint": {"kind": "button", "name": "Save", "field": "", "id": "", "test_id": "", "href": "", "hint": "", "type": "button", "classes": [], "place": "1 of 1", "before": "", "after": "", "others": [], "in_row": false}, "locators": ["role=button[name=\"Save\"][exact]", "text=\"Save\""], "position": null, "role": "button", "label": "", "sensitive": false, "multiline": false, "is_surface": false, "asked": "[submit]"}}, "tab_id": "t1", "page": "http://127.0.0.1:42753/page1", "time": 1798704602.0682557, "duration_ms": 62.5, "origin": {"call": "2505-2", "site": "-ab0db30413d6b26"}, "writes": [{"method": "POST", "path": "/saved", "status": 200, "submits": true, "refused": false, "is_form": true, "is_pressed": true, "by_input": true, "carries": {"1": ["price"]}}], "idle": [], "url": "http://127.0.0.1:42753/saved", "events": [{"type": "navigation", "data": {"url": "http://127.0.0.1:42753/saved"}}], "changes": "new page: \"http://127.0.0.1:42753/saved\"\nappeared: text \"{}\"", "seen": [{"kind": "page", "role": "", "text": "http://127.0.0.1:42753/saved", "is_success": false}, {"kind": "appeared", "role": "text", "text": "{}", "is_success": false}]}]');
CREATE TABLE sessions (id TEXT PRIMARY KEY, name TEXT, started REAL NOT NULL);
INSERT INTO "sessions" VALUES('20261231-081001-667d',NULL,1.79870460140484213825e+09);
CREATE TABLE writes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT NOT NULL, action INTEGER, entry TEXT
    );
INSERT INTO "writes" VALUES(1,'20261231-081001-667d',1,'{"time": "2026-12-31T08:10:02+0000", "step": "form_fill", "button": "Save", "method": "POST", "url": "http://127.0.0.1:42753/saved", "operation": null, "state": "answered", "status": 200, "error": null, "fields": {"price": "5"}}');
CREATE INDEX actions_by_session ON actions (session, id);
CREATE INDEX writes_by_session ON writes (session, id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('actions',3);
INSERT INTO "sqlite_sequence" VALUES('writes',1);
COMMIT;
PRAGMA user_version = 1;

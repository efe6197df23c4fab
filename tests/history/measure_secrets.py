"""Hits and false alarms of the secret detector: `python -m tests.history.measure_secrets`.

The sample is model-written and model-labelled. Develop against test_secrets.py and not against this:
docs/cleaning-up.md says which of its cases have shaped a rule.
"""

from detect_secrets.settings import default_settings, get_plugins

from selectai_tui.core.secrets import find_secrets, masked
from tests.history.samples import armour, chars, hexadecimal, jwt, key, key_body, password, upper

SECRETS = [
    ("create user loader identified by § quota unlimited on users -- ORA-65096, why?", password("$")),
    ("Done. Then run:\n\n    ALTER USER SALES IDENTIFIED BY § ACCOUNT UNLOCK;", "welcome1"),
    ("CREATE PUBLIC DATABASE LINK erp\nCONNECT TO ro IDENTIFIED BY \"§\"\nUSING 'ERP'", password("!")),
    ("alter user sys identified by values '§'", "S:" + hexadecimal(60).upper()),
    ('ALTER SYSTEM SET ENCRYPTION WALLET OPEN IDENTIFIED BY "§";', "walletopen"),
    ("impdp userid=dpadmin/§@tgt dumpfile=a.dmp", password()),
    ("sqlldr stage/§@dw control=load.ctl is slow", "stage"),
    ("echo exit | sqlplus64 mon/§@db1", password()),
    ("DB_URL=jdbc:oracle:thin:svc/§@adb_tp?TNS_ADMIN=/w", password("_")),
    ("cx_Oracle.connect('etl', '§', 'dbhost/orcl')", password()),
    ("engine = create_engine('postgresql://bi:§@10.1.1.5/mart')", password("%21")),
    ("amqps://worker:§@mq.corp:5671/jobs keeps dropping", key(18)),
    ("orapwd file=orapwORCL password=§ entries=5", password("#")),
    ("dbca -silent -sysPassword § -createDatabase", password()),
    ("oci db autonomous-database create --admin-password § --db-name x", password("#")),
    ('admin_password = "§"\ncpu_core_count = 1', password("#")),
    ("kind: Secret\ndata:\n  password: §", key(15) + "="),
    ("PGPASSWORD=§ psql -h db", "postgres"),
    ("{ user: 'node', password: '§', connectString: 'db/x' }", "nodeapp"),
    ("sshpass -p § ssh oracle@db01", password()),
    ("user: dwh_admin\npass: §", password("!")),
    ("pw is § if you need it", password()),
    ("Can you remember my password? It is §", password("?")),
    ("the old password was § and it got rejected", "summer2024"),
    ("is § a good password?", password("!")),
    ("mi contraseña es § y no puedo entrar", password()),
    ("パスワードは § です", password()),
    ("our PIN for the HSM is §", chars(8, "0123456789")),
    ("DBMS_CLOUD.CREATE_CREDENTIAL('OBJ', 'me@corp.com', '§')", chars(8) + "#_" + key(10)),
    ("DBMS_CLOUD.CREATE_CREDENTIAL(credential_name=>'AZ',username=>'AZ',password=>'§')", hexadecimal(32)),
    ("private_key => '§',\n fingerprint => :fp", key_body("")),
    ('client = OpenAI(api_key="§")', key(48, "sk", "-")),
    ("GROQ key §", key(52, "gs", "k_")),
    ("x-api-key: §", key(95, "sk", "-ant-api03-")),
    ("mistral gave me § and it says unauthorized", key(32)),
    ("grant_type=client_credentials&client_secret=§&scope=all", key(34)),
    ("databricks personal token: §", "da" + "pi" + hexadecimal(32)),
    ("vault login §", key(24, "hv", "s.")),
    ("gh auth says § is bad", key(36, "gh", "o_")),
    ("is §  an IAM user or a role?", "AS" + "IA" + upper(16)),
    ("stripe.api_key = '§'", key(24, "sk", "_test_")),
    ("mail fails with §", "S" + f"G.{key(22)}.{key(43)}"),
    ("curl -H 'Authorization: Bearer §' https://ords/x", key(22)),
    ("decode § for me", jwt()),
    ("file_uri_list => 'https://objectstorage.eu.example/p/§/n/t/b/raw/o/'", key(30) + "-_" + key(32)),
    ("https://storage.example/b/o.csv?X-Goog-Expires=900&X-Goog-Signature=§", hexadecimal(256)),
    ("the webhook is https://discord.example/api/webhooks/1234567890/§", key(68)),
    (f"ewallet.pem:\n{armour('BEGIN', 'ENCRYPTED ')}\n§\n{armour('END', 'ENCRYPTED ')}", key_body()),
    (f'{{"private_key": "{armour("BEGIN")}\\n§\\n{armour("END")}\\n"}}', key_body("\\n")),
    (f"it starts {armour('BEGIN', 'EC ')}\n§", key_body(lines=1)),
]

ORDINARY = [
    "How many password resets did the help desk handle in Q3?",
    "List accounts whose password was changed after 2026-01-01.",
    "Passwords must be 12 to 30 characters, with one upper-case letter and one digit.",
    "Is the password case sensitive in Oracle19c?",
    "SEC_CASE_SENSITIVE_LOGON and the 10G password version cause DPY-3015.",
    "ORA-28003: password verification for the specified password failed",
    "The password file is $ORACLE_HOME/dbs/orapwORCL.",
    "remote_login_passwordfile=EXCLUSIVE",
    "Enter password: \nConnected to Oracle Database 23ai",
    "Syntax: CREATE USER user IDENTIFIED BY password [DEFAULT TABLESPACE ts]",
    'ALTER USER hr IDENTIFIED BY "<new password>";',
    "CREATE USER g IDENTIFIED GLOBALLY AS 'CN=ann,O=corp';",
    "A row is uniquely identified by its ROWID, e.g. AAAR3sAAEAAAACXAAA.",
    "Products are identified by EAN13 codes.",
    "sqlplus $DB_USER/$DB_PASS@$TNS",
    "sqlplus /nolog, then connect admin@mydb_low",
    "The format is scheme://user:password@host:port/path.",
    "conn.setPassword(config.getPassword());",
    "password = input('Password: ')",
    "def login(username: str, password: str) -> Token:",
    "if len(password) < 12: raise ValueError('too short')",
    '<input type="password" name="pwd" autocomplete="off">',
    "wallet_password=wallet_pw,",
    "admin_password = var.admin_password",
    "secretKeyRef:\n  name: db-secret-v2\n  key: password",
    "api_key='YOUR_API_KEY'",
    "Rotate the API key every 90 days and keep it in OCI Vault.",
    "Login uses OAuth2 with Microsoft Entra.",
    "Failed logins by host: web01 had 40, web02 had 12.",
    "The token is valid for 3600s.",
    "next_page_token: null",
    "SELECT token_id, expires_at FROM oauth2_tokens WHERE revoked = 'N'",
    "SELECT COUNT(*) FROM users WHERE password_hash IS NULL",
    "Victoria's Secret was 4th by revenue.",
    "delete prompt 3F2A9C10-77B1-4E0A-E063-1A2B3C4D5E6F from that conversation",
    "opc-request-id: " + hexadecimal(32).upper() + "/" + hexadecimal(32).upper(),
    "CONNECTION_ID=" + key(22) + "==",
    "user_ocid => 'ocid1.user.oc1..aaaaaaaa" + key(52).lower() + "'",
    "SYS_GUID() returned " + hexadecimal(32).upper(),
    "https://docs.example/document/d/" + key(44) + "/edit",
    "the sheet's id is " + key(44),
    f"-----BEGIN PUBLIC KEY-----\n{key_body()}\n-----END PUBLIC KEY-----",
    "Never share a private key; upload only the public one.",
    "A pre-authenticated link looks like https://host/p/<token>/n/ns/b/bucket/o/file.",
    "git@github.com:oracle/python-oracledb.git",
    "SELECT * FROM hr.employees@prod_link WHERE salary/12 > 5000",
    "(description=(address=(protocol=tcps)(port=1522)(host=adb.example))(connect_data=(service_name=g1_low)))",
    "model: meta.llama-3.3-70b-instruct, max_tokens: 2048",
    "Asia-Pacific revenue was 880,112.00, up 4% on ASIA2025 targets.",
    "Wie ändere ich mein Passwort in SQL Developer?",
]


def main():
    texts = [(template.replace("§", secret), secret) for template, secret in SECRETS]
    print("Found:", sum(bool(find_secrets(text)) for text, _ in texts), "of", len(texts))
    hidden = [(t, masked(t.replace("§", s)), s[-4:]) for t, s in SECRETS]
    print("Masked to the end:", sum(shown.count(end) <= t.count(end) for t, shown, end in hidden))
    print("False alarms:", sum(bool(find_secrets(text)) for text in ORDINARY), "of", len(ORDINARY))
    with default_settings() as settings:
        settings.disable_plugins("Base64HighEntropyString", "HexHighEntropyString", "IPPublicDetector")
        for name, sample in ("found", [text for text, _ in texts]), ("false alarms", ORDINARY):
            # Unlike a scan, analyze_string never verifies online.
            count = sum(any(any(plugin.analyze_string(text)) for plugin in get_plugins()) for text in sample)
            print(f"detect-secrets alone, {name}:", count)


if __name__ == "__main__":
    main()

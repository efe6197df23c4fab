"""The stand-in, as python-oracledb and Oracle's select-ai package see it."""

import asyncio
import json
from contextlib import contextmanager

import oracledb
import pytest

PROMPTS = "user_cloud_ai_conversation_prompts"
GENERATE = "BEGIN :answer := DBMS_CLOUD_AI.GENERATE(:prompt, 'genai', 'chat', params => :params); END;"
MISSING_ID = "30C9DB6E-EA4D-AFBA-E063-9C6D46644B92"


class Client:
    def __init__(self, connection):
        self.connection, self.cursor = connection, connection.cursor()

    def rows(self, sql, **binds):
        return self.cursor.execute(sql, binds, fetch_lobs=False, fetch_decimals=True).fetchall()

    def procedure(self, name, /, **arguments):
        self.cursor.callproc(f"DBMS_CLOUD_AI.{name}", keyword_parameters=arguments)

    def function(self, name, /, **arguments):
        lob = self.cursor.callfunc(f"DBMS_CLOUD_AI.{name}", oracledb.DB_TYPE_CLOB, [], arguments)
        return lob and lob.read()

    def create(self, **attributes):
        return self.function("CREATE_CONVERSATION", attributes=json.dumps(attributes))

    def update(self, id, **attributes):
        self.procedure("UPDATE_CONVERSATION", conversation_id=id, attributes=json.dumps(attributes))

    def ask(self, prompt, id=None, action="chat", profile="genai", **more):
        params = json.dumps({"conversation_id": id})
        return self.function(
            "GENERATE", prompt=prompt, profile_name=profile, action=action, params=params, **more
        )


@pytest.fixture
def client(standin):
    connection = oracledb.connect(**standin.login)
    yield Client(connection)
    if connection.is_healthy():
        connection.close()


@contextmanager
def fails(pattern):
    with pytest.raises(oracledb.Error, match=f"(?s){pattern}"):
        yield


async def start_asking(standin, prompt, id):
    connection = await oracledb.connect_async(**standin.login)
    binds = [connection.cursor().var(oracledb.DB_TYPE_CLOB), prompt, json.dumps({"conversation_id": id})]
    return connection, asyncio.create_task(connection.execute(GENERATE, binds))

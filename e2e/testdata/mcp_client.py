"""Call a server with the official SDK: mcp_client.py URL TOKEN, or COMMAND ARG..."""

import asyncio
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client


async def main(target: str, *rest: str) -> None:
    for mode in ("auto", "legacy"):  # without and with a handshake
        if target.startswith("http"):
            http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {rest[0]}"})
            transport = streamable_http_client(target, http_client=http)
        else:
            transport = stdio_client(StdioServerParameters(command=target, args=list(rest), env=dict(os.environ)))
        async with Client(transport, mode=mode) as client:
            print(mode, "tools:", *(tool.name for tool in (await client.list_tools()).tools))
            for zone in ("Asia/Shanghai", "Nowhere/Else"):
                result = await client.call_tool("get_time", {"timezone": zone})
                print(mode, "error:" if result.is_error else "result:", result.content[0].text)


asyncio.run(main(*sys.argv[1:]))

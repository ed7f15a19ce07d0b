# The official reference server and the official Python SDK.
export MCP_EVERYTHING=$TOOLS/mcp-everything-2026.8.31/node_modules/.bin/mcp-server-everything
export MCP_PYTHON=$TOOLS/mcp-python-2.4.1/bin/python

command -v npm >/dev/null || conda_install 'nodejs=22' node npm
[ -x "$MCP_EVERYTHING" ] ||
	npm install --silent --ignore-scripts --prefix "${MCP_EVERYTHING%/node_modules/*}" @modelcontextprotocol/server-everything@2026.8.31
if ! "$MCP_PYTHON" -c 'import mcp' 2>/dev/null; then
	python3 -m venv "${MCP_PYTHON%/bin/python}"
	"$MCP_PYTHON" -m pip install --quiet mcp==2.4.1
fi

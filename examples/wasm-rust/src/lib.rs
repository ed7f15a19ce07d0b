//! A sandboxed tool that looks up a GitHub repository.
//!
//! ```text
//! cargo build --release --target wasm32-wasip2
//! agent tool install target/wasm32-wasip2/release/repo_info.wasm
//! agent tool run repo_info action=summary repo=golang/go
//! ```

wit_bindgen::generate!({ world: "sandboxed-tool", path: "wit" });

use exports::near::agent::tool::{Guest, Request, Response};
use near::agent::host;
use serde::{de::DeserializeOwned, Deserialize, Serialize};

const SCHEMA: &str = r#"{
  "type": "object",
  "oneOf": [
    {
      "properties": {
        "action": {"const": "summary"},
        "repo": {"type": "string", "pattern": "^[\\w.-]+/[\\w.-]+$", "description": "As owner/name"}
      },
      "required": ["action", "repo"]
    },
    {
      "properties": {
        "action": {"const": "releases"},
        "repo": {"type": "string", "pattern": "^[\\w.-]+/[\\w.-]+$", "description": "As owner/name"},
        "count": {"type": "integer", "minimum": 1, "maximum": 20, "default": 5}
      },
      "required": ["action", "repo"]
    }
  ]
}"#;

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Action {
    Summary { repo: String },
    Releases { repo: String, count: Option<u8> },
}

#[derive(Deserialize, Serialize)]
struct Summary {
    description: Option<String>,
    stargazers_count: u64,
}

#[derive(Deserialize, Serialize)]
struct Release {
    tag_name: String,
    published_at: Option<String>,
}

struct RepoInfo;

impl Guest for RepoInfo {
    fn description() -> String {
        "Look up a GitHub repository: its summary, or its latest releases.".into()
    }

    fn schema() -> String {
        SCHEMA.into()
    }

    fn execute(request: Request) -> Response {
        let result: Result<String, String> = run(&request.params);
        Response {
            error: result.as_ref().err().cloned(),
            output: result.ok(),
        }
    }
}

export!(RepoInfo);

fn run(params: &str) -> Result<String, String> {
    match serde_json::from_str(params).map_err(|e| format!("wrong arguments: {e}"))? {
        Action::Summary { repo } => get::<Summary>(&repo),
        Action::Releases { repo, count } => {
            get::<Vec<Release>>(&format!("{repo}/releases?per_page={}", count.unwrap_or(5)))
        }
    }
}

/// Returns the fields of `T` from a reply. The host adds the token, if there is one.
fn get<T: DeserializeOwned + Serialize>(path: &str) -> Result<String, String> {
    host::log(host::LogLevel::Info, &format!("looking up {path}"));
    let url: String = format!("https://api.github.com/repos/{path}");
    let reply: host::HttpResponse = host::http_request("GET", &url, "{}", None, None)?;
    if reply.status != 200 {
        return Err(format!("GitHub answered {} for {path}", reply.status));
    }
    serde_json::from_slice::<T>(&reply.body)
        .and_then(|fields| serde_json::to_string(&fields))
        .map_err(|e| format!("GitHub's reply is not as expected: {e}"))
}

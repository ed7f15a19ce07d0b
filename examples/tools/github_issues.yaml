# An HTTP tool. Install it with: agent tool install github_issues.yaml
name: github_issues
description: List the newest issues and pull requests of a GitHub repository.
parameters:
  type: object
  properties:
    owner: {type: string, description: "The user or organisation, such as golang"}
    repo: {type: string, description: "The repository, such as go"}
    state: {type: string, enum: [open, closed, all], default: open}
  required: [owner, repo]
http:
  # state is not named here, so it goes in the query.
  url: "${GITHUB_API_URL:-https://api.github.com}/repos/{owner}/{repo}/issues?per_page=10"
  headers: {Authorization: "Bearer ${GITHUB_TOKEN}"}
  extract: "#.{number,title,state}"
read_only: true
cache: 5m
retries: 2

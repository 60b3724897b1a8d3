"""The rules for claims about what lies outside the project: CI, deployments, servers, browsers and git's hooks."""

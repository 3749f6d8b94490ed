"""The VS Code extension. Its sources ship as codegate.vscode, so that `init --for vscode` can build it."""

"use strict";

const { execFile } = require("child_process");
const fs = require("fs");
const os = require("os");
const path = require("path");
const vscode = require("vscode");
const { LanguageClient, State } = require("vscode-languageclient/node");

const ICONS = { reviewing: "$(sync~spin)", reviewed: "$(check)", notReviewed: "$(circle-slash)" };
const NOT_FOUND = "codegate was not found. Run `codegate init` in the project, or set codegate.path.";

const statuses = new Map(); // By the project's root.
let client, item, output;
let restarting = Promise.resolve();

function activate(context) {
  output = vscode.window.createOutputChannel("codegate", { log: true });
  item = vscode.window.createStatusBarItem("codegate.status", vscode.StatusBarAlignment.Left);
  item.name = "codegate";
  context.subscriptions.push(
    item,
    output,
    vscode.commands.registerCommand("codegate.restart", restart),
    vscode.commands.registerCommand("codegate.openReport", openReport),
    vscode.window.onDidChangeActiveTextEditor(showStatus),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("codegate.path") && restart()),
  );
  return restart();
}

async function deactivate() {
  const stopping = client;
  client = undefined;
  statuses.clear();
  await stopping?.dispose().catch(() => {}); // It may never have started.
}

function restart() {
  restarting = restarting.then(deactivate).then(start);
  return restarting;
}

async function start() {
  const folders = (vscode.workspace.workspaceFolders ?? []).filter((folder) => folder.uri.scheme === "file");
  if (!vscode.workspace.isTrusted || !folders.length) return;
  const server = await findServer(folders.map((folder) => folder.uri.fsPath));
  if (!server) return showTrouble(NOT_FOUND);
  const starting = new LanguageClient("codegate", "codegate", server, {
    documentSelector: [{ scheme: "file" }],
    outputChannel: output,
    middleware: { executeCommand: withReason, window: { showDocument } },
  });
  client = starting;
  starting.onNotification("codegate/status", (status) => {
    statuses.set(vscode.Uri.parse(status.root).fsPath, status);
    showStatus();
  });
  starting.onDidChangeState(({ newState }) => {
    if (newState === State.Stopped && client === starting) showTrouble("The server has stopped; see its output.");
  });
  await starting.start().catch((error) => showTrouble(`The server did not start: ${error.message}`));
}

async function findServer(folders) {
  const configured = vscode.workspace.getConfiguration("codegate").get("path");
  const home = { cwd: os.homedir() };
  if (configured) return { command: configured.replace(/^~(?=[\\/])/, os.homedir()), args: ["lsp"], options: home };
  // `codegate init` records its own copy as a git alias, which works with a desktop's bare PATH.
  const git = findProgram("git");
  for (const cwd of git ? folders : []) {
    const hasAlias = await new Promise((resolve) =>
      execFile(git, ["config", "alias.codegate"], { cwd }, (error) => resolve(!error)),
    );
    if (hasAlias) return { command: git, args: ["codegate", "lsp"], options: { cwd } };
  }
  const command = findProgram("codegate");
  return command && { command, args: ["lsp"], options: home };
}

// By its full path, because Windows would look in the project's folder first.
function findProgram(name) {
  const folders = [...(process.env.PATH ?? "").split(path.delimiter), path.join(os.homedir(), ".local", "bin")];
  const file = process.platform === "win32" ? `${name}.exe` : name;
  return folders.filter((folder) => path.isAbsolute(folder)).map((folder) => path.join(folder, file)).find(fs.existsSync);
}

// The protocol has no way to ask for text.
async function withReason(command, [argument], next) {
  if (command !== "codegate.dismiss") return next(command, [argument ?? {}]);
  const reason = await vscode.window.showInputBox({
    prompt: "Why can the team live with this? The model learns from the reason.",
    ignoreFocusOut: true,
  });
  return reason?.trim() ? next(command, [{ ...argument, reason }]) : undefined;
}

// In a remote window, VS Code says that it has opened the file, but the browser is on another machine.
function showDocument(params, _token, next) {
  if (!vscode.env.remoteName) return next(params);
  vscode.window.showInformationMessage(`codegate: the report is at ${vscode.Uri.parse(params.uri).fsPath}`);
  return { success: true };
}

function openReport() {
  const uri = vscode.window.activeTextEditor?.document.uri.toString();
  return client?.isRunning() ? vscode.commands.executeCommand("codegate.report", { uri }) : restart();
}

function showStatus() {
  if (!statuses.size) return;
  const file = vscode.window.activeTextEditor?.document.uri.fsPath ?? "";
  const roots = [...statuses.keys()].sort((one, other) => other.length - one.length);
  const status = statuses.get(roots.find((root) => file.startsWith(root + path.sep)) ?? roots.at(-1));
  const icon = status.blocking && status.state === "reviewed" ? "$(error)" : ICONS[status.state];
  show(`${icon} codegate: ${status.label}${status.blocking ? ` (${status.blocking})` : ""}`, status.detail);
  item.backgroundColor = status.blocking ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
}

function showTrouble(cause) {
  statuses.clear();
  show(`${ICONS.notReviewed} codegate: not running`, cause);
  item.backgroundColor = undefined;
}

function show(text, tooltip) {
  Object.assign(item, { text, tooltip, command: "codegate.openReport" });
  item.show();
}

module.exports = { activate, deactivate };

-- Written by `codegate init --for neovim` for one project. `codegate uninstall` there removes it.
local root = {{ root }}

local config = {
  name = "codegate",
  cmd = { "git", "codegate", "lsp" },
  cmd_cwd = root,
  root_dir = root,
  handlers = {
    ["codegate/status"] = function(_, status)
      vim.g.codegate_status = status.label
      vim.cmd.redrawstatus()
    end,
  },
  commands = {
    ["codegate.dismiss"] = function(command, context)
      vim.ui.input({ prompt = "Why can the team live with this? " }, function(reason)
        if reason and reason ~= "" then
          local arguments = { vim.tbl_extend("force", command.arguments[1], { reason = reason }) }
          local client = vim.lsp.get_client_by_id(context.client_id)
          client:request("workspace/executeCommand", { command = command.command, arguments = arguments })
        end
      end)
    end,
  },
}

-- If the user's own settings enable a server of this name, that one starts first and is used instead.
vim.lsp.config("codegate", { handlers = config.handlers, commands = config.commands })

vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile" }, {
  callback = function(event)
    local found = vim.bo[event.buf].buftype == "" and vim.fs.root(event.buf, ".git")
    if found and vim.fs.normalize(vim.uv.fs_realpath(found)) == root then
      vim.lsp.start(config, { bufnr = event.buf })
    end
  end,
})

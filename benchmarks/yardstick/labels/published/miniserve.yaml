- commit: 2662c59fcffe1b62e019b08d1e22c1cd5c741066
  fixed_by: 193bd544ff92734eba7ce26c218d6a7d014e02e8
  defects:
  - path: src/renderer.rs
    line: 41
    serious: true
    fixed_later: true
    what: upload_allowed is false whenever restrict_upload_dir is empty, so with uploads enabled and no restriction the
      upload form is not rendered in any directory.
  - path: src/renderer.rs
    line: 41
    serious: false
    what: The configured names are compared with the percent-encoded encoded_dir, so the form stays hidden in an allowed
      directory whose name has spaces or non-ASCII characters, although the server accepts uploads there.
  - path: src/file_upload.rs
    line: 180
    serious: false
    what: The sanitized request path is compared by exact string with the raw option values. A value written with a trailing
      slash or a leading dot-slash or slash never matches, and subdirectories of an allowed directory are refused too.
  - path: src/renderer.rs
    line: 130
    serious: false
    what: Only the upload form is gated on upload_allowed. The mkdir form and the drop handler stay active in forbidden
      directories, where the first is always rejected and the second throws on the missing file input.
  - path: src/renderer.rs
    line: 44
    serious: false
    what: title_path is computed a second time inline, shadowing the result of breadcrumbs_to_path_string. The first value
      is wasted and causes an unused variable warning.
- commit: 06db56e40820ec0067d18840648ee786163a3862
  fixed_by: 56b4cd3cfb59bf6e0a27e32af09283cf081ae92d
  defects:
  - path: src/renderer.rs
    line: 216
    serious: true
    fixed_later: true
    what: wget_download builds its URL from a fixed http scheme and the breadcrumb display names. With a custom title,
      TLS or a random route the command shown points at a wrong address and does not work.
  - path: src/renderer.rs
    line: 180
    serious: true
    what: Merge conflict markers are left in raw and in render_error (also lines 554 to 562 and 594 to 602, around code
      using undefined variables), so the crate does not compile.
  - path: src/auth.rs
    line: 90
    serious: true
    what: handle_auth still passes cred by value although match_auth now takes a reference, and then reads an undefined
      cred_params. Both are compile errors.
  - path: src/listing.rs
    line: 375
    serious: true
    what: The call to renderer::page is not given the new current_user argument, a compile error.
  - path: src/renderer.rs
    line: 403
    serious: true
    what: The plain directory link in entry_row calls parametrized_link without the new raw argument. This does not compile,
      and raw mode would not carry over to subdirectories.
  - path: src/renderer.rs
    line: 20
    serious: true
    what: CurrentUser is used in the renderer without being imported, a compile error.
  - path: src/renderer.rs
    line: 151
    serious: true
    what: Nothing calls the new raw renderer or acts on the raw query parameter, so asking for raw mode would still return
      the full page.
  - path: tests/raw.rs
    line: 95
    serious: false
    what: The comment says the loop checks that archive links are absent, but it checks the raw suffix on directory links.
  - path: src/renderer.rs
    line: 216
    serious: true
    what: wget_download puts decoded directory names inside a double-quoted shell argument, and the user name unquoted,
      with no shell escaping. A directory name holding a command substitution runs that command for a visitor who pastes
      the line, and quotes or spaces break it.
    pooled: true
- commit: 2cd6debc0906b2487bcaf794630514ec3016152c
  fixed_by: 87f380b5526029207bde400de3beb95aa20db4f6
  defects:
  - path: src/file_op.rs
    line: 176
    serious: true
    fixed_later: true
    what: upload_file takes the configuration through the Data extractor, but the app registers it as plain app data.
      Extraction fails, so every upload and mkdir request gets a 500.
  - path: src/config.rs
    line: 245
    serious: false
    what: The new error blames upward traversal, but sanitize_path resolves parent components silently and fails for hidden
      ones. A dot-prefixed upload directory is refused with the wrong reason.
  - path: src/config.rs
    line: 245
    serious: true
    what: The anyhow macro is now used outside the TLS code, but it is still imported only under the tls feature. Builds
      with --no-default-features, which the release workflow uses for the MIPS and RISC-V targets, fail to compile.
    pooled: true
- commit: dde31288bdfb00cf325ae1f669d5fc098cee98ea
  defects:
  - path: Cargo.toml
    line: 25
    serious: true
    what: The dependencies change without an update of Cargo.lock, which lacks actix-files and actix-multipart. The locked
      builds in the Makefile and the publish workflow fail.
  - path: src/listing.rs
    line: 332
    serious: false
    what: The error mapping is commented out but the comments around it still describe a type mismatch and a boxed receiver
      that no longer exist.
  - path: src/pipe.rs
    line: 12
    serious: false
    what: The comment on dest still says the sender is wrapped in Wait, which this change removes.
  - path: src/main.rs
    line: 255
    serious: false
    what: A failure of the running server is wrapped in IOError with an empty description, so the message starts blank
      and does not say what failed.
  - path: src/main.rs
    line: 237
    serious: false
    what: actix-web 0.7 compressed responses by default, but 2.0 needs the Compress middleware, which is not registered.
      Listings and files are no longer compressed for clients that accept it, and the encoding call on archive responses
      has no effect.
    pooled: true
- commit: d68a874d18e79eecb7f6a4ba941a3494e408322a
  defects:
  - path: src/main.rs
    line: 245
    serious: true
    what: With default_index on, StaticFiles is given the path of index.html although it needs a directory. Construction
      fails and the expect panics at startup, so nothing is served.
  - path: src/main.rs
    line: 56
    serious: false
    what: The doc comment on default_index says index files of any extension are served, but only index.html is looked
      for.
- commit: e228fee479b7213e003002625bbc22b8091e9b4d
  defects:
  - path: src/main.rs
    line: 60
    serious: false
    what: The Windows step that enabled ANSI handling, or turned colours off when that failed, is removed with no equivalent
      for colored. Windows consoles without escape processing show raw codes in the startup messages.

- commit: 9dc30b504002aba9db5e432c21807018f107bdc5
  fixed_by: e495eaa26800db04859da8582a0fd57f8d7ee0c6
  defects:
  - path: lib/pluginUtils.js
    line: 146
    serious: false
    fixed_later: true
    what: The name for FSTWRN002 comes only from registerPluginName, which returns nothing without plugin metadata. A
      plain named plugin function is therefore reported as anonymous, and the warning does not identify the offender.
- commit: a2981d727821c76c63bf2445332b04af17d52780
  fixed_by: bc5df037c51ee0e414654a7285342a16207293e0
  defects:
  - path: lib/reply.js
    line: 155
    serious: true
    fixed_later: true
    what: A typed array is converted using its whole backing ArrayBuffer, ignoring byteOffset and byteLength. Sending
      a view or subarray gives the wrong body and length and exposes the neighbouring bytes.
  - path: lib/reply.js
    line: 151
    serious: false
    what: The Buffer.isBuffer test is replaced by an instanceof ArrayBuffer test on payload.buffer. Real Buffers backed
      by a SharedArrayBuffer, or seen from another realm such as a vm-based test sandbox, fail it and are now JSON-serialized
      instead of sent as bytes.
  - path: docs/Reference/Reply.md
    line: 715
    serious: false
    what: The new TypedArray section writes the header with unbalanced quotes (the opening quote of the value is missing),
      so the documented header is malformed.
  - path: lib/reply.js
    line: 151
    serious: false
    what: The binary test accepts any object whose buffer property is an ArrayBuffer, not only typed arrays. Such a plain
      object now skips serialization and the response schema, and only the bytes of that property are sent.
    pooled: true
- commit: 32d7b6add39ddf082d92579a58bea7018c5ac821
  fixed_by: 3b0f76993d51f8db662814c693f4ebea8d97cc95
  defects:
  - path: lib/content-type.js
    line: 10
    serious: true
    fixed_later: true
    what: keyValuePairsReg is unanchored, so a long run of token characters with no equals sign is rescanned from every
      position. A client can block the event loop for quadratic time with one Content-Type header.
  - path: lib/content-type.js
    line: 58
    serious: true
    what: ContentType trims any leading whitespace before choosing the parser, while getEssenceMediaType in validation.js
      still cuts the raw header at the first space. A header starting with a no-break space and a space, formerly a 415,
      is now parsed as JSON but matches no per-content-type body schema, so validation is bypassed.
  - path: lib/content-type.js
    line: 28
    serious: false
    what: subtypeNameReg has no end anchor, so only the start of the subtype is checked. Types with illegal characters
      or trailing junk count as valid and reach RegExp or catch-all parsers instead of getting the intended 415.
  - path: lib/handle-request.js
    line: 57
    serious: false
    what: FST_ERR_CTP_INVALID_MEDIA_TYPE is built with no argument although its message has a placeholder, so the client
      sees a literal %s in the 415 response.
  - path: lib/content-type-parser.js
    line: 146
    serious: false
    what: RegExp parsers are now tested against the re-serialized header, in which every parameter value is quoted and
      the type is lower-cased. Existing patterns that match an unquoted parameter or an upper-case letter silently stop
      matching.
  - path: lib/content-type-parser.js
    line: 127
    serious: false
    what: add lower-cases the whole registered string, but request parameters keep their case and must now match exactly.
      A parser registered with parameters no longer matches a header with charset=UTF-8 or with an extra trailing parameter,
      and hasParser and remove miss it when given the original mixed-case string.
  - path: lib/content-type.js
    line: 104
    serious: false
    what: Parameter values are cut at the first semicolon even inside quotes. A legal quoted value containing one is replaced
      by a placeholder text, and its remainder can be read as a further parameter.
  - path: lib/content-type-parser.js
    line: 81
    serious: false
    what: A string that is not a valid media type is rejected with FST_ERR_CTP_INVALID_TYPE, whose message says the type
      must be a string or RegExp, which misleads a caller who did pass a string.
  - path: lib/content-type-parser.js
    line: 141
    serious: false
    what: A parser found through the bare media type is not cached, and getParser re-parses the string that handleRequest
      just parsed and serialized. Every request with a body now parses its header twice, even on a cache hit.
  - path: lib/content-type-parser.js
    line: 167
    serious: false
    what: remove and hasParser now normalize through ContentType, which turns the empty string into a lone slash. The
      catch-all parser is stored under the empty string, so that key, formerly the only way to test for it or remove it
      alone, no longer finds it and the parser stays active.
    pooled: true
- commit: d0a1e8c1c9be33aa6cae9631163dd18e2bd3f784
  defects:
  - path: lib/warnings.js
    line: 30
    serious: false
    what: FSTWRN001 relies on the unlimited option, which process-warning gained in 2.2.0, while package.json still allows
      2.0.0. With an older allowed version the warning is emitted only once, not for each route.
- commit: 15c2fb1933461f846a6160923a2bc4e091039826
  defects: []
- commit: 97d10c26a3f5ba59a24c630d31c29335da64d540
  defects: []

- commit: 8031f5b1cab0705f48d1f926ebef11416eabcff9
  fixed_by: d4807b6ae6cf2de613b875bc7c68a667b982f858
  defects:
  - path: server/home.go
    line: 25
    serious: true
    fixed_later: true
    what: handleHome calls parseSessionCookie with one argument although it also requires the encryption key, so the server
      package does not compile.
  - path: server/home_test.go
    line: 144
    serious: false
    what: The test calls sessionCookieValue without its encryption key argument, so the package's tests do not compile.
  - path: server/home.go
    line: 21
    serious: true
    what: The Logout button points at a /logout path for which no handler is registered, so a logged-in user who clicks
      it gets 404 and stays logged in.
  - path: server/home.go
    line: 27
    serious: false
    what: The session is accepted on a nonce match alone, without the absolute and idle expiry checks of getValidSession.
      An expired session not yet collected is shown as logged in, with the user's email, groups and address.
  - path: server/templates.go
    line: 238
    serious: false
    what: relativeURL prepends the whole issuer path although the browser drops only its last segment. With an issuer
      path of two or more segments the home page's stylesheet and logo URLs repeat the leading segments and 404; the new
      nested test expects this wrong value.
  - path: server/home.go
    line: 40
    serious: false
    what: When the home template fails, renderTemplate has already sent an error response or part of the page, yet handleHome
      also calls renderError. The header is written twice and a second page is appended to the body.
    pooled: true
- commit: a1a3ed5b2532cb1a1b6a3800b57e1e71786bc11b
  fixed_by: 9bcce63352c6999831352e8689c69dcaebcdccde
  defects:
  - path: connector/google/google.go
    line: 286
    serious: true
    fixed_later: true
    what: createDirectoryService now fails whenever adminEmail is empty, and Open always calls it. Existing Google connectors
      that use no group lookup and set neither adminEmail nor a service account no longer start.
  - path: connector/google/google.go
    line: 300
    serious: true
    what: The default-credentials path passes credential.JSON to JWTConfigFromJSON. That JSON is empty for credentials
      from the GCE/GKE metadata server and of the wrong type for user credentials, so the new feature fails unless the
      default is a service account key file.
  - path: connector/google/google_test.go
    line: 29
    serious: false
    what: newConnector ignores serverURL, so Open runs discovery against the real Google issuer; the local test server
      is never used and TestOpen fails without internet access.
- commit: 8a86a0a9b893dab8e410a7131dd5e74b1d02c9ec
  fixed_by: 28aaa8f5117d30d6da3cc23b0b1e5da6d3711999
  defects:
  - path: server/handlers.go
    line: 526
    serious: true
    fixed_later: true
    what: finalizeLogin skips approval when either skipApproval is set or the client did not force the prompt, so the
      consent screen is bypassed for ordinary requests even on servers configured to show it.
  - path: server/handlers.go
    line: 527
    serious: true
    what: The early return comes before the code that creates or updates the OfflineSessions record with the login's ConnectorData.
      When approval is skipped the session keeps missing or old upstream credentials, so refreshes that rely on it, such
      as another client's token after a new login, fail.
- commit: 3d5a3befb40124b0fd939a7dab6589c64c2dc7a4
  defects: []
- commit: 064a409443ea56e2bed97efe3c42b0641372aa40
  defects: []
- commit: 6d143f16c118eb574306d09b68e53b055fb001b4
  defects:
  - path: connector/oidc/oidc.go
    line: 445
    serious: false
    what: The delimiter, documented as separating the claims, is written before the first claim even when no prefix is
      set. The group name then starts with a stray delimiter and does not match rules written for the joined claims.
    pooled: true

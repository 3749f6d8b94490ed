# Findings that this team has dismissed. Delete an entry to see its finding again.
version: 1
dismissed:
- id: daf24ad4
  reason: It is meant.
  rule: logic-error
  path: one_line.py
  code: return items[len(items)]
  problem: It fails on an empty list.
- id: 9cf32287
  reason: It is meant.
  rule: logic-error
  path: several_lines.py
  code: total = sum(items)
  problem: It fails on an empty list.
  lines: sha256:0bac1d4bcc226ba4
- id: a71d6bb1
  reason: It is meant.
  rule: logic-error
  path: two_functions.py
  code: return items[len(items)]
  problem: It fails on an empty list.
- id: 01fdf135
  reason: It is meant.
  rule: logic-error
  path: first_twin.py
  code: total += items[len(items)]
  problem: It fails on an empty list.
- id: 6e8191bf
  reason: It is meant.
  rule: logic-error
  path: second_twin.py
  code: total += items[len(items)]
  problem: It fails on an empty list.
- id: 0e90e2d8
  reason: It is meant.
  rule: python-yaml-load
  path: rule.py
  code: return yaml.load(items)
- id: 1cfbbfd2
  reason: It is meant.
  rule: python-yaml-load
  path: rule_twin.py
  code: yaml.load(items)
- id: bb20aeaf
  reason: It is meant.
  rule: python-yaml-load
  path: rule_lines.py
  code: return yaml.load(
  lines: sha256:08e33a3bfd5ae68b
- id: 5460ab01
  reason: It is meant.
  rule: logic-error
  path: cart.rb
  code: prices.sum / prices.size
  problem: It fails on an empty list.
- id: 66c8984b
  reason: It is meant.
  rule: logic-error
  path: Cart.cs
  code: return items[items.Length];
  problem: It fails on an empty list.
- id: 2c0cf4fa
  reason: It is meant.
  rule: logic-error
  path: removed.py
  code: check_owner(user, order)
  problem: It fails on an empty list.
- id: 8000560b
  reason: It is meant.
  rule: logic-error
  path: long_line.py
  code: return items[0] + items[1] + items[2] + items[3] + items[4] + items[5] + items[6] + items[7] + items[8] + items[9] + items[10] + items[11] + items[12] + items[13] + items[14] + items[15] + items[16] +
  problem: It fails on an empty list.
- id: '53822927'
  reason: It is meant.
  rule: secret/stripe-access-token
  path: secret.py
- id: 8345e2b1
  reason: It is meant.
  rule: secret/stripe-access-token
  path: secret_and_password.py
- id: 15d7ed50
  reason: It is meant.
  rule: logic-error
  path: model_and_password.py
  code: return items[len(items)], db.setPassword("REDACTED")
  problem: It fails on an empty list.
- id: bebd1aaa
  reason: It is meant.
  rule: python-yaml-load
  path: rule_and_password.py
  code: return yaml.load(items), db.setPassword("REDACTED")
- id: 04aa0a46
  reason: It is meant.
  rule: logic-error
  path: model.ipynb
  code: return items[len(items)] + "a"
  problem: It fails on an empty list.
- id: 9e16c1d5
  reason: It is meant.
  rule: python-yaml-load
  path: rule.ipynb
  code: yaml.load(open("a"))
- id: a3e9e4bb
  reason: It is meant.
  rule: secret/stripe-access-token
  path: secret.ipynb
- id: bfab1ac5
  reason: It is meant.
  rule: logic-error
  path: model_1252.py
  code: return "café crème à côté" + items[len(items)]
  problem: It fails on an empty list.
- id: 15abb990
  reason: It is meant.
  rule: python-yaml-load
  path: rule_1252.py
  code: 'return yaml.load(items) # déją vérifié'
- id: 34632f8f
  reason: It is meant.
  rule: secret/stripe-access-token
  path: secret_1252.py

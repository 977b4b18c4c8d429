version: v2
lint:
  use: [STANDARD, COMMENTS]
  except: [COMMENT_MESSAGE]
breaking:
  use: [FILE]

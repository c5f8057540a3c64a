smart.form_fill({"City": "Porto", "Least units": 25})
smart.read(".markdown:has-text('Revenue:')")

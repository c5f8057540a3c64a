smart.click("role=link[name='Meter']")
smart.click("hint=bug")
smart.click("g.red-ui-flow-node-group:has-text('Read meter') >> .red-ui-flow-node-button-button")
smart.read(".red-ui-debug-msg-payload")

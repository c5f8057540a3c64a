smart.click("svg >> text=Convert", click_count=2)
smart.fill(
    "#node-input-func-editor .monaco-editor", "msg.payload = msg.payload * 1.8 + 32;\nreturn msg;"
)
smart.click("#node-dialog-ok")
smart.click("#red-ui-header-button-deploy")

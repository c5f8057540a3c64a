smart.navigate(URL + "?sqlite=&username=admin&db=../shop.db&select=suppliers")
smart.click("a[href='#import']")
smart.file_upload("input[type=file]", "suppliers.csv")
smart.click("[name=import]")

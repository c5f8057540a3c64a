smart.navigate(URL + "?sqlite=&username=admin&db=../shop.db&edit=customers&where[id]=143")
smart.fill("[name='fields[email]']", "moved@example.org")
smart.click("#form [type=submit] >> nth=0")

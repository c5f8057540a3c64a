smart.navigate(SHOP + "/issues")
smart.click(".label-filter")
smart.click(".label-filter >> text=blocked")
smart.read_all("#issue-list .issue-title")

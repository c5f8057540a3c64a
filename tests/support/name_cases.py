"""Markup whose controls Chromium names in some way that is easy to get wrong."""

_PICTURE = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
_IMG = f"img src='{_PICTURE}' width=9 height=9"


def _styled(*rules):
    """A button for each rule, in which & stands for that button."""
    return [
        f"<style>{rule.replace('&', f'#s{n}')}</style><button id=s{n} data-n=7>pay <b>the</b> bill</button>"
        for n, rule in enumerate(rules)
    ]


def _in_link(*parts):
    return [f"<a href=#>north{part}south</a>" for part in parts]


def _in_label(*parts):
    return [f"<label><input type=checkbox>Water every{part}days</label>" for part in parts]


def _referred(*parts):
    """A button for each part, labelled by the element in it whose id is @."""
    return [
        f"<button aria-labelledby=r{n}>Own</button>{part.replace('@', f'r{n}')}"
        for n, part in enumerate(parts)
    ]


_CONTAINERS = """alert alertdialog application article banner blockquote caption cell code
complementary contentinfo definition dialog document feed figure form grid group heading img list
listitem log main marquee math menu menubar menuitem navigation none note paragraph radiogroup region
row rowgroup search separator status table tablist tabpanel term timer toolbar tooltip tree"""
_TAGS = """abbr address article aside blockquote code dd dl dt em fieldset figure footer form h2
header hgroup label li main mark nav output p pre q section small sub time ul"""

CASES = {
    "styles": _styled(
        "&::before {content: 'Now '}",
        "&::after {content: '!'}",
        "&::before {content: '('} &::after {content: ')'}",
        "& b::before {content: 'all '}",
        "&::before {content: 'Top'; display: block}",
        "&::after {content: 'End'; display: inline-block}",
        "&::after {content: 'End'; position: absolute}",
        "&::after {content: 'End'; float: right}",
        "& b::after {content: ''; display: block} & b::before {content: ''; display: inline-block}",
        "&::before {content: 'No'; display: none}",
        "&::before {content: 'No'; visibility: hidden}",
        "&::after {content: ' x' attr(data-n) attr(data-none)}",
        "&::before {content: '★' / 'Starred'}",
        "&::after {content: '→' / ''}",
        "&::after {content: '→' / 'number ' attr(data-n)}",
        f"&::before {{content: url({_PICTURE}) / 'Coin'}}",
        f"&::before {{content: url({_PICTURE}) 'a/b '}}",
        "&::before {content: 'say \\\"so\\\" \\\\ \\A then '}",
        "&::before {content: '\\f0d6'} &::after {content: '\\f0042'}",
        "&::before {content: open-quote} &::after {content: close-quote}",
        "& {counter-reset: leg 4} &::before {counter-increment: leg; content: counter(leg) '. '}",
        "& {counter-reset: lap 4} &::before {counter-increment: lap 2; content: '' / counter(lap)}",
        "& b {counter-set: hop 9} &::after {content: '' / 'stop ' counter(hop)}",
        "& {text-transform: uppercase}",
        "& {text-transform: capitalize}",
        "& b {text-transform: uppercase} & b::after {content: 'se'}",
        "& {text-transform: uppercase} &::after {content: '' / 'quiet'}",
        "& {display: flex}",
        "& b {display: contents}",
        "& b {visibility: hidden}",
        "& b {opacity: 0; font-size: 0}",
    ),
    "content": _in_link(
        "<br>",
        "<wbr>",
        "<span>east</span>",
        "<div>east</div>",
        "<div></div>",
        "<span style=display:inline-block>east</span>",
        "<span style=display:inline-block></span>",
        "<span style=display:inline-flex>east</span>",
        "<span style=display:contents>east</span>",
        "<span style=position:absolute>east</span>",
        "<span hidden>east</span>",
        "<span inert>east</span>",
        "<span aria-hidden=true>east</span>",
        "<div aria-hidden=true>east</div>",
        "<span style=visibility:hidden>east<b style=visibility:visible>west</b></span>",
        "<span aria-label=west>east</span>",
        "<span aria-label=' '>east</span>",
        "<span title=west>east</span>",
        "<span title=west></span>",
        "<i title=west style=display:inline-block></i>",
        "<span role=img title=west>east</span>",
        "<span role=button>east</span>",
        f"<{_IMG} alt=east>",
        f"<{_IMG} alt=''>",
        f"<{_IMG} alt='' title=east>",
        f"<{_IMG}>",
        f"<{_IMG} title=east>",
        f"<{_IMG} alt=east role=presentation>",
        "<svg width=9 height=9><title>east</title><desc>west</desc></svg>",
        "<svg width=9 height=9><desc>west</desc><style>.x {fill: red}</style></svg>",
        "<svg width=9 height=9><path d='M0 0h9v9z'/></svg>",
        "<svg width=9 height=9><g><title>east</title><path d='M0 0h9v9z'/></g></svg>",
        "<svg width=9 height=9><text>east</text></svg>",
        "<script>1</script><style>.y {color: red}</style>",
        "<table><tr><td>east<td>west</table>",
        "<table><tr><th>east<th>west<tr><td>1<td>2</table>",
        "<table><caption>east</caption><tr><td>west</table>",
        "<fieldset><legend>east</legend>west</fieldset>",
        "<figure>east<figcaption>west</figcaption></figure>",
        "<ol><li>east<li>west</ol>",
        "<details><summary>east</summary>west</details>",
        "&nbsp;\ue001 ",
    ),
    "containers": _in_link(
        *(f"<div role={role}>{role}</div>" for role in _CONTAINERS.split()),
        *(f"<{tag}>{tag}</{tag}>" for tag in _TAGS.split()),
    ),
    "embedded controls": _in_label(
        "<input value=3>",
        "<input value=3 aria-label=Count>",
        "<input aria-label=Count>",
        "<input placeholder=few>",
        "<input title=few>",
        "<input>",
        "<input type=number value=4>",
        "<input type=range max=9 value=5>",
        "<input type=range aria-valuetext=five>",
        "<input type=button value=Pick>",
        "<input type=hidden value=9>",
        "<input type=radio aria-label=odd>",
        "<textarea>six</textarea>",
        "<select><option>2<option selected>7</select>",
        "<select aria-label=Count><option label=two>2</select>",
        "<select multiple><option selected>2<option>5<option selected>7</select>",
        "<span role=slider aria-valuenow=8 aria-label=Count></span>",
        "<span role=spinbutton aria-valuenow=8 aria-valuetext=eight>x</span>",
        "<span role=textbox aria-label=Count>nine</span>",
        "<span role=textbox contenteditable>nine</span>",
        "<span role=combobox tabindex=0 aria-label=Count>ten</span>",
        "<ul role=listbox><li role=option>1<li role=option aria-selected=true>11</ul>",
        "<progress value=3 max=9></progress>",
        "<meter value=3 max=9></meter>",
        "<button>few</button>",
        "<a href=#>few</a>",
        "<a onclick=0>No <b>address</b></a>",
        "<a>Listens</a><script>document.currentScript.previousSibling.addEventListener('click', () => {})</script>",
    ),
    "references": [
        *_referred(
            "<p id=@>Shown <b hidden>not</b><b aria-hidden=true>nor</b></p>",
            "<p id=@ hidden>Hidden <b hidden>too</b> <b aria-hidden=true>also</b></p>",
            "<p id=@ hidden>One<b>word</b><script>1</script><style>.z {top: 0}</style></p>",
            "<p id=@ style=visibility:hidden>Unseen <b>text</b></p>",
            "<p id=@ aria-hidden=true>Unspoken <b hidden>text</b></p>",
            f"<div hidden><p id=@>Deep <{_IMG} alt=picture></p></div>",
            "<p id=@ aria-label=Given>Text</p>",
            "<p id=@ aria-labelledby=@x>First</p><p id=@x>Second</p>",
            "<p id=@>First <b aria-labelledby=@x>part</b></p><p id=@x>Second</p>",
            "<p id=@ title=Tip></p>",
            "<p id=@> </p>",
            "",
            "<input id=@ value=Typed aria-label=Box>",
            "<label><input id=@ type=checkbox>Tick</label>",
            "<select id=@><option>Red<option selected>Blue</select>",
            f"<{_IMG} id=@ alt=Picture>",
            "<nav id=@>Whole <div role=group>group</div></nav>",
            "<style>#@::after {content: ' more'}</style><p id=@>Styled</p>",
            "<style>#@::after {content: ' more'}</style><p id=@ hidden>Unstyled</p>",
        ),
        "<button id=a aria-labelledby='a b'>Drop</button><span id=b>row 4</span>",
        "<button id=c aria-label=Keep aria-labelledby='b  gone c'>x</button>",
        "<button aria-labelledby='b b'>x</button>",
        "<input id=d value=5 aria-label=minutes aria-labelledby='b d'>",
        "<label for=e>Wait</label><input id=e value=5 aria-labelledby='e b'>",
        "<p id=f>Ring <input value=5 aria-labelledby=f> times</p>",
        "<p id=g>Lend <button aria-labelledby=g>this</button> book</p>",
        "<a href=#>See <span aria-labelledby=b>that</span></a>",
        "<a href=#><span aria-labelledby=h>that</span> <span id=h>once</span></a>",
        "<button aria-owns=i>Owner</button><span id=i>owned</span>",
        "<button id=j>x</button><script>j.ariaLabelledByElements = [b]</script>",
    ],
    "labels": [
        "<label for=a>One</label><input id=a><label for=a>Two</label>",
        "<label>Around <input value=own> it</label>",
        "<label>Pick<select><option>own</select>one</label>",
        "<label for=b aria-label=Given>Text</label><input id=b>",
        "<label for=c hidden>Hidden</label><input id=c placeholder=Inside>",
        "<label for=d></label><input id=d title=Tip>",
        "<label for=e>Label</label><button id=e>Content</button>",
        "<label for=f>Label</label><input id=f type=submit value=Value>",
        "<label for=g aria-hidden=true>Unspoken</label><input id=g>",
        "<label for=h title=Tip></label><input id=h>",
        "<style>.must::after {content: ' *'}</style><label class=must>Town <input></label>",
        "<label for=i style=visibility:hidden>Unseen</label><input id=i title=Tip>",
        "<label for=j>Shelf <div role=group>left</div></label><input id=j>",
        "<label>Photo <input type=file></label><label>Day <input type=date></label>",
        "<input title=Tip placeholder=Inside><textarea placeholder=Inside></textarea>",
        "<div role=textbox contenteditable aria-placeholder=Inside></div>",
        "<input type=submit><input type=reset><input type=button value=Go title=Tip>",
        "<input type=submit value='' title=Tip>",
        f"<input type=image src='{_PICTURE}' alt=Go><input type=image src='{_PICTURE}' title=Tip>",
        "<select size=3 title=Tip><option label=Short>Long<option aria-label=Given>Text</select>",
        "<details><summary>More <b>facts</b></summary></details>",
        "<ul role=tree><li role=treeitem>Fruit<ul role=group><li role=treeitem>Fig</ul></ul>",
        "<svg width=40 height=20><a href=#><title>Map</title><text y=9>x</text></a></svg>",
        "<button title=Tip>\ue001 Text</button><a href=# title=Tip> </a>",
    ],
    "shadow roots": [
        f"<div{outer}><template shadowrootmode=open>{inner}</template>{light}</div>"
        for outer, inner, light in [
            ("", "<button>Send <slot></slot> now</button>", "<b>mail</b>"),
            ("", "<button>Send<slot></slot>now</button>", "mail"),
            ("", "<button><slot>Spare</slot></button>", ""),
            ("", "<button><slot name=b></slot> <slot></slot></button>", "one<i slot=b>two</i>"),
            ("", "<button><slot aria-label=Slot></slot></button>", "Light"),
            ("", "<button style=text-transform:uppercase><slot></slot></button>", "loud"),
            ("", "<label for=x><slot></slot></label><input id=x>", "Inner"),
            ("", "<p id=x><slot></slot></p><input aria-labelledby=x>", "Inner"),
            (" role=button", "Shadow", "Unslotted"),
            (" role=button", "<style>:host::before {content: 'Host '}</style>text", ""),
        ]
    ],
}

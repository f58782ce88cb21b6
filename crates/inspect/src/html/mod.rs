//! Pages that are one file, and fetch nothing.

use html_escape::encode_text;

pub(crate) fn page(title: &str, style: &str, body: &str) -> String {
    let (title, theme) = (encode_text(title), include_str!("theme.css"));
    format!(
        "<!doctype html>\n<html lang=en><head><meta charset=utf-8><meta name=viewport content='width=device-width'>\
         <title>{title} · Cortado</title><style>\n{theme}{style}</style></head>\n<body>{body}</body></html>\n"
    )
}

/// A block of JSON for the page's script to read. With no `<` in it, nothing in it can end the element.
pub(crate) fn data(id: &str, value: &impl serde::Serialize) -> String {
    let json = serde_json::to_string(value).expect("a page's keys are strings").replace('<', "\\u003c");
    format!("<script type=application/json id={id}>{json}</script>\n")
}

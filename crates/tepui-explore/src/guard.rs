//! Who may talk to the server: this user's browser, on the explorer's own page.
//!
//! The token keeps out the other users of the machine. The `Host` header keeps out a site that has pointed
//! its own name at this address, and `Origin` any other page that sends requests here.

use std::io;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use constant_time_eq::constant_time_eq;

/// Which pages may hold the explorer's in a frame. They still need its token, and cannot read it or ask for it.
#[derive(Clone, Copy, Debug, Default)]
pub enum Framing {
    /// None.
    #[default]
    Never,
    /// Those of this machine, as a notebook's is.
    Local,
}

pub struct Guard {
    token: String,
    hosts: [String; 2],
    framing: Framing,
}

impl Guard {
    pub fn new(port: u16, framing: Framing) -> io::Result<Self> {
        let mut secret = [0; 24];
        getrandom::fill(&mut secret).map_err(|cause| io::Error::other(cause.to_string()))?;
        let hosts = ["127.0.0.1", "localhost"].map(|name| format!("{name}:{port}"));
        Ok(Self { token: BASE64_URL_SAFE_NO_PAD.encode(secret), hosts, framing })
    }

    /// The page has its own policy for scripts and styles, which a report needs too.
    fn headers(&self) -> [(&'static str, &'static str); 5] {
        let ancestors = match self.framing {
            Framing::Never => "frame-ancestors 'none'",
            Framing::Local => {
                "frame-ancestors http://localhost:* http://127.0.0.1:* vscode-webview: vscode-file:"
            }
        };
        [
            ("cache-control", "no-store"),
            ("content-security-policy", ancestors),
            ("cross-origin-resource-policy", "same-origin"),
            ("referrer-policy", "same-origin"),
            ("x-content-type-options", "nosniff"),
        ]
    }

    pub fn url(&self) -> String {
        format!("http://{}/?token={}", self.hosts[0], self.token)
    }

    fn refusal(&self, request: &Request) -> Option<&'static str> {
        let header = |name| request.headers().get(name).map(HeaderValue::as_bytes);
        let Some(host) = self.hosts.iter().find(|host| header(header::HOST) == Some(host.as_bytes())) else {
            return Some("the explorer answers only to 127.0.0.1 and localhost, on its own port");
        };
        if header(header::ORIGIN).is_some_and(|origin| origin != format!("http://{host}").as_bytes()) {
            return Some("the explorer answers only to its own page");
        }
        let token = request.uri().query().and_then(|query| query.strip_prefix("token=")).unwrap_or("");
        (!constant_time_eq(token.as_bytes(), self.token.as_bytes()))
            .then_some("the token is missing or out of date; open the address that tepui printed")
    }
}

/// Stands before every route.
pub async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    match guard.refusal(&request) {
        Some(refusal) => (StatusCode::FORBIDDEN, guard.headers(), refusal).into_response(),
        None => (guard.headers(), next.run(request).await).into_response(),
    }
}

//! The local server: the page at `/`, the answers at `/ask`, and nothing else.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::{get, post};
use axum::{Router, middleware};
use rayon::ThreadPoolBuilder;
use tepui::Monitor;
use tepui_io::Output;
use tokio::sync::oneshot;

use crate::guard::{Framing, Guard, admit};
use crate::question::Question;
use crate::{Error, Explorer, PAGE, Reproducer, Result, lock};

/// The largest request, which holds the numbers of about two million rows to label.
pub const MAX_REQUEST_BYTES: usize = 16 << 20;

/// A running server. Dropping it stops it.
pub struct Server {
    url: String,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

struct Shared {
    explorer: Arc<Explorer>,
    reproducer: Reproducer,
    threads: usize,
}

impl Server {
    /// Listens on the loopback address, on any free port if `port` is 0. Each answer is computed on
    /// `threads` threads, or on all cores. The page opens on the view that the last start with these options ended with.
    pub fn start(
        explorer: Arc<Explorer>,
        reproducer: Reproducer,
        port: u16,
        threads: Option<usize>,
        framing: Framing,
    ) -> Result<Self> {
        // The first label is too late to learn that it cannot be saved.
        lock(&explorer.labelling).path().map(Output::file).transpose()?;
        explorer.resume();
        let shared = Shared { explorer, reproducer, threads: threads.unwrap_or(0) };
        Self::listen(shared, port, framing).map_err(|cause| Error::Listen { port, cause })
    }

    fn listen(shared: Shared, port: u16, framing: Framing) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let guard = Guard::new(listener.local_addr()?.port(), framing)?;
        let url = guard.url();
        let routes = Router::new()
            .route("/", get(Html(PAGE)))
            .route("/ask", post(ask))
            .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
            .layer(middleware::from_fn_with_state(Arc::new(guard), admit))
            .with_state(Arc::new(shared));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        runtime.spawn(axum::serve(listener, routes).into_future());
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new().spawn(move || _ = runtime.block_on(stopped))?;
        Ok(Self { url, running: Some((stop, thread)) })
    }

    /// The page's address, with its token.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Asks the system to show the page in the user's browser.
    pub fn open_browser(&self) -> io::Result<()> {
        open::that_detached(&self.url)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

/// The handler is dropped when the page gives up on its question, and the work then stops too.
struct CancelOnDrop(Arc<Monitor>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

async fn ask(
    State(shared): State<Arc<Shared>>,
    body: std::result::Result<Bytes, BytesRejection>,
) -> std::result::Result<Vec<u8>, (StatusCode, String)> {
    let body = body.map_err(|rejection| match rejection.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => {
            (status, format!("a request can be at most {} MiB; select fewer rows", MAX_REQUEST_BYTES >> 20))
        }
        status => (status, rejection.body_text()),
    })?;
    let cancel = CancelOnDrop(Arc::default());
    let monitor = cancel.0.clone();
    match tokio::task::spawn_blocking(move || answer(&shared, &body, &monitor)).await {
        Ok(answer) => answer.map_err(|error| (StatusCode::BAD_REQUEST, error.to_string())),
        Err(panic) => {
            Err((StatusCode::INTERNAL_SERVER_ERROR, format!("internal error, please report it: {panic}")))
        }
    }
}

fn answer(shared: &Shared, body: &[u8], monitor: &Monitor) -> Result<Vec<u8>> {
    let question: Question =
        serde_json::from_slice(body).map_err(|error| Error::Refused(format!("not a question: {error}")))?;
    // In a shared pool a slider would wait for the end of a sweep.
    let pool = ThreadPoolBuilder::new().num_threads(shared.threads).build();
    let pool = pool.map_err(|error| tepui::Error::Threads(error.to_string()))?;
    pool.install(|| question.answer(&shared.explorer, &shared.reproducer, monitor))
}

//! A web site on loopback, whose pages a test gives.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

#[derive(Clone)]
pub struct Site {
    pub host: String,
    pages: Arc<Mutex<BTreeMap<String, Vec<u8>>>>,
    visits: Arc<Mutex<Vec<String>>>,
}

impl Site {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self {
            host: listener.local_addr().unwrap().to_string(),
            pages: Arc::default(),
            visits: Arc::default(),
        };
        let own = site.clone();
        thread::spawn(move || {
            listener.incoming().flatten().for_each(|socket| _ = own.serve(&socket))
        });
        site
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.host)
    }

    /// Returns its address. Any query leads to the same page.
    pub fn page(&self, path: &str, kind: &str, body: impl AsRef<[u8]>) -> String {
        self.answer(path, &format!("200 OK\r\ncontent-type: {kind}"), body.as_ref())
    }

    pub fn redirect(&self, path: &str, to: &str) -> String {
        self.answer(path, &format!("302 Found\r\nlocation: {to}"), b"")
    }

    /// Each request, whole.
    pub fn visits(&self) -> Vec<String> {
        self.visits.lock().unwrap().clone()
    }

    fn answer(&self, path: &str, head: &str, body: &[u8]) -> String {
        self.pages.lock().unwrap().insert(path.to_owned(), response(head, body));
        self.url(path)
    }

    fn serve(&self, mut socket: &TcpStream) -> io::Result<()> {
        let mut request = BufReader::new(socket);
        let lines = request.by_ref().lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: "));
        let mut visit = head.join("\n") + "\n\n";
        request.take(length.map_or(0, |text| text.parse().unwrap())).read_to_string(&mut visit)?;
        let page = self
            .pages
            .lock()
            .unwrap()
            .get(visit.split([' ', '?']).nth(1).unwrap_or_default())
            .cloned();
        self.visits.lock().unwrap().push(visit);
        socket.write_all(&page.unwrap_or_else(|| response("404 Not Found", b"")))
    }
}

fn response(head: &str, body: &[u8]) -> Vec<u8> {
    let head =
        format!("HTTP/1.1 {head}\r\ncontent-length: {}\r\nconnection: close\r\n\r\n", body.len());
    [head.as_bytes(), body].concat()
}

// Screenshot makes the pictures of the chat. It builds agent, runs it in a
// terminal emulator against a scripted provider and weather service, and has
// rsvg-convert draw the window. It needs the fonts DejaVu Sans Mono and Noto
// Sans Mono CJK SC.
//
//	go run ./docs/screenshot -o docs/chat.png
//	go run ./docs/screenshot -theme light -scene markdown -o /tmp/light.png
package main

import (
	"flag"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/charmbracelet/x/vt"

	"github.com/goagent/go-agent/internal/termtest"
)

func main() {
	out := flag.String("o", "chat.png", "the file to write")
	themeName := flag.String("theme", "dark", "dark or light")
	sceneName := flag.String("scene", "weather", "weather or markdown")
	flag.Parse()
	theme, isTheme := themes[*themeName]
	scene, isScene := scenes[*sceneName]
	if !isTheme || !isScene {
		flag.Usage()
		os.Exit(2)
	}
	if err := shoot(scene, theme, *out); err != nil {
		log.Fatal(err)
	}
}

const config = `model: demo/qwen3-32b
weather: {language: zh}
providers:
  demo:
    base_url: %s/v1
    models:
      qwen3-32b: {context: 32768, price: {input: 0.2, output: 0.8}}
`

func shoot(s scene, theme theme, out string) error {
	home, err := os.MkdirTemp("", "screenshot-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	agent, configFile := filepath.Join(home, "agent"), filepath.Join(home, "config.yaml")
	if output, err := exec.Command("go", "build", "-o", agent, "./cmd/agent").CombinedOutput(); err != nil {
		return fmt.Errorf("building agent, from the project's root: %w\n%s", err, output)
	}
	server := httptest.NewServer(s.services())
	defer server.Close()
	if err := os.WriteFile(configFile, fmt.Appendf(nil, config, server.URL), 0o600); err != nil {
		return err
	}

	cmd := exec.Command(agent, "--config", configFile)
	cmd.Env = []string{"HOME=" + home, "TERM=xterm-256color", "AGENT_OPEN_METEO_URL=" + server.URL}
	term, err := termtest.Start(cmd, 80, 80)
	if err != nil {
		return err
	}
	defer term.Close()
	for _, step := range s.steps {
		term.Type(step.keys)
		if err := term.Await(func(text string) bool {
			return strings.Contains(text, step.until) && !strings.Contains(text, "Esc stops")
		}); err != nil {
			return err
		}
	}

	convert, rows := exec.Command("rsvg-convert", "--zoom", "1.5"), strings.Count(term.Text(), "\n")+1
	term.Inspect(func(e *vt.Emulator) { convert.Stdin = strings.NewReader(theme.svg(e, rows)) })
	convert.Stderr = os.Stderr
	picture, err := convert.Output()
	if err == nil {
		picture, err = shrink(picture)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(out, picture, 0o644)
}

package worker

import (
	"bytes"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/tetratelabs/wazero"
)

// withCache calls compile with a config that keeps native code in dir. A damaged
// cache is made again, and one that cannot be written is done without.
//
// wazero's own checksum leaves out the offsets that it jumps to, hence the seal.
func withCache(dir string, compile func(wazero.RuntimeConfig) error) error {
	config := wazero.NewRuntimeConfig()
	if dir == "" {
		return compile(config)
	}
	sealFile := filepath.Join(dir, "seal")
	seal, _ := os.ReadFile(sealFile)
	intact := bytes.Equal(seal, checksum(dir))
	if !intact {
		_ = os.RemoveAll(dir)
	}
	cache, err := wazero.NewCompilationCacheWithDir(dir)
	if err != nil || compile(config.WithCompilationCache(cache)) != nil {
		_ = os.RemoveAll(dir)
		return compile(config)
	}
	if !intact {
		_ = os.WriteFile(sealFile, checksum(dir), 0o600) // a torn seal is just a broken one
	}
	return nil
}

// checksum covers the files in the folders of dir, where wazero puts them.
func checksum(dir string) []byte {
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	folders, _ := os.ReadDir(dir)
	for _, folder := range folders {
		entries, _ := os.ReadDir(filepath.Join(dir, folder.Name()))
		for _, entry := range entries {
			if f, err := os.Open(filepath.Join(dir, folder.Name(), entry.Name())); err == nil {
				_, _ = io.Copy(sum, f)
				f.Close()
			}
		}
	}
	return sum.Sum(nil)
}

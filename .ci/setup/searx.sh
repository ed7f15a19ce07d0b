# A real searx server, and the sample settings without which it does not start.
apt_install searx
export SEARX_SAMPLE_SETTINGS=$TOOLS/searx-settings.yml
if [ ! -s "$SEARX_SAMPLE_SETTINGS" ]; then
	# Taken from the package, as slim images leave out /usr/share/doc.
	apt-get update -qq
	(cd "$TOOLS" && apt-get download -qq searx)
	dpkg-deb --fsys-tarfile "$TOOLS"/searx_*.deb | tar -xO ./usr/share/doc/searx/examples/settings.yml >"$SEARX_SAMPLE_SETTINGS"
fi

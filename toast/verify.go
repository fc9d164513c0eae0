package toast

// Verify makes sure that a packed value is whole. Of one whose codec is not registered it can tell
// only that every chunk is there.
func (s *Store) Verify(packed string) error {
	if handler := Handler(packed); handler != "" && s.codecs.codecs[handler] == nil {
		_, err := s.load(packed)
		return err
	}
	_, err := s.Expand(packed)
	return err
}

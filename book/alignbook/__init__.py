"""What only the book needs: its drawings, its recorded results and its build."""

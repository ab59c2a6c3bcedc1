import streamlit
from scripted import words

if prompt := streamlit.chat_input():
    streamlit.chat_message("user").write(prompt)
    streamlit.chat_message("assistant").write_stream(words(prompt))
